// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xf32, #vmem>, %arg1: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    %1 = tpu.transpose %0, [1, 0] : vector<256x256xf32> -> vector<256x256xf32>
    %cst = arith.constant dense<0xFF800000> : vector<256xf32>
    %2 = vector.multi_reduction <maximumf>, %1, %cst [1] : vector<256x256xf32> to vector<256xf32>
    %3 = vector.shape_cast %2 : vector<256xf32> to vector<256x1xf32>
    %4 = vector.broadcast %3 : vector<256x1xf32> to vector<256x256xf32>
    %5 = arith.subf %1, %4 : vector<256x256xf32>
    %6 = math.exp %5 : vector<256x256xf32>
    %cst_1 = arith.constant dense<0.000000e+00> : vector<256xf32>
    %7 = vector.multi_reduction <add>, %6, %cst_1 [1] : vector<256x256xf32> to vector<256xf32>
    %8 = vector.shape_cast %7 : vector<256xf32> to vector<256x1xf32>
    %9 = vector.broadcast %8 : vector<256x1xf32> to vector<256x256xf32>
    %10 = arith.divf %6, %9 : vector<256x256xf32>
    %11 = tpu.transpose %10, [1, 0] : vector<256x256xf32> -> vector<256x256xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %12 = vector.load %arg1[%c0_2, %c0_3] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %11 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xf32, #vmem>, %arg1: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %cst = arith.constant dense<0xFF800000> : vector<256xf32>
    %1 = vector.multi_reduction <maximumf>, %0, %cst [0] : vector<256x256xf32> to vector<256xf32>
    %2 = vector.shape_cast %1 : vector<256xf32> to vector<1x256xf32>
    %3 = vector.broadcast %2 : vector<1x256xf32> to vector<256x256xf32>
    %4 = arith.subf %0, %3 : vector<256x256xf32>
    %5 = math.exp %4 : vector<256x256xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<256xf32>
    %6 = vector.multi_reduction <add>, %5, %cst_3 [0] : vector<256x256xf32> to vector<256xf32>
    %7 = vector.shape_cast %6 : vector<256xf32> to vector<1x256xf32>
    %8 = vector.broadcast %7 : vector<1x256xf32> to vector<256x256xf32>
    %9 = arith.divf %5, %8 : vector<256x256xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %9 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
