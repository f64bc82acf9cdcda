// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x512xbf16, #vmem>, %arg1: memref<1x512xf32, #vmem>, %arg2: memref<256x512xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x512xbf16, #vmem>, vector<256x512xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<1x512xf32, #vmem>, vector<1x512xf32>
    %2 = arith.extf %0 : vector<256x512xbf16> to vector<256x512xf32>
    %3 = arith.mulf %2, %2 : vector<256x512xf32>
    %cst = arith.constant dense<0.000000e+00> : vector<256xf32>
    %4 = vector.multi_reduction <add>, %3, %cst [1] : vector<256x512xf32> to vector<256xf32>
    %5 = vector.shape_cast %4 : vector<256xf32> to vector<256x1xf32>
    %cst_3 = arith.constant 5.120000e+02 : f32
    %6 = vector.broadcast %cst_3 : f32 to vector<256x1xf32>
    %7 = arith.divf %5, %6 : vector<256x1xf32>
    %cst_4 = arith.constant 9.99999997E-7 : f32
    %8 = vector.broadcast %cst_4 : f32 to vector<256x1xf32>
    %9 = arith.addf %7, %8 : vector<256x1xf32>
    %10 = math.rsqrt %9 : vector<256x1xf32>
    %11 = vector.broadcast %10 : vector<256x1xf32> to vector<256x512xf32>
    %12 = arith.mulf %2, %11 : vector<256x512xf32>
    %13 = vector.broadcast %1 : vector<1x512xf32> to vector<256x512xf32>
    %14 = arith.mulf %12, %13 : vector<256x512xf32>
    %15 = arith.truncf %14 : vector<256x512xf32> to vector<256x512xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %16 = vector.load %arg2[%c0_5, %c0_6] : memref<256x512xbf16, #vmem>, vector<256x512xbf16>
    tpu.vector_store %arg2[%c0_5, %c0_6], %15 <strides = []> : memref<256x512xbf16, #vmem>, vector<256x512xbf16>, 
    return
  }
}
