// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x384xf32, #vmem>, %arg1: memref<128x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x384xf32, #vmem>, vector<256x384xf32>
    %1 = tpu.transpose %0, [1, 0] : vector<256x384xf32> -> vector<384x256xf32>
    %2 = arith.mulf %1, %1 : vector<384x256xf32>
    %3 = arith.mulf %1, %2 : vector<384x256xf32>
    %cst = arith.constant 4.471500e-02 : f32
    %4 = vector.broadcast %cst : f32 to vector<384x256xf32>
    %5 = arith.mulf %4, %3 : vector<384x256xf32>
    %6 = arith.addf %1, %5 : vector<384x256xf32>
    %cst_1 = arith.constant 0.797884583 : f32
    %7 = vector.broadcast %cst_1 : f32 to vector<384x256xf32>
    %8 = arith.mulf %7, %6 : vector<384x256xf32>
    %9 = math.tanh %8 : vector<384x256xf32>
    %cst_2 = arith.constant 1.000000e+00 : f32
    %10 = vector.broadcast %cst_2 : f32 to vector<384x256xf32>
    %11 = arith.addf %10, %9 : vector<384x256xf32>
    %cst_3 = arith.constant 5.000000e-01 : f32
    %12 = vector.broadcast %cst_3 : f32 to vector<384x256xf32>
    %13 = arith.mulf %12, %11 : vector<384x256xf32>
    %14 = arith.mulf %1, %13 : vector<384x256xf32>
    %15 = vector.extract_strided_slice %14 offsets = [128, 0], sizes = [128, 256], strides = [1, 1] : vector<384x256xf32> to vector<128x256xf32>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %16 = vector.load %arg1[%c0_4, %c0_5] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    tpu.vector_store %arg1[%c0_4, %c0_5], %15 <strides = []> : memref<128x256xf32, #vmem>, vector<128x256xf32>, 
    return
  }
}
