// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>, %arg2: memref<128x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    %1 = tpu.transpose %0, [1, 0] : vector<128x256xf32> -> vector<256x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %2 = vector.load %arg1[%c0_1, %c0_2] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %1 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_3, %c0_4] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %4 = vector.shape_cast %3 : vector<256x128xf32> to vector<256x128xf32>
    %cst = arith.constant 3.000000e+00 : f32
    %5 = vector.broadcast %cst : f32 to vector<256x128xf32>
    %6 = arith.mulf %4, %5 : vector<256x128xf32>
    %7 = tpu.transpose %6, [1, 0] : vector<256x128xf32> -> vector<128x256xf32>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %8 = vector.load %arg2[%c0_5, %c0_6] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    tpu.vector_store %arg2[%c0_5, %c0_6], %7 <strides = []> : memref<128x256xf32, #vmem>, vector<128x256xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>, %arg2: memref<128x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    %1 = tpu.transpose %0, [1, 0] : vector<128x256xf32> -> vector<256x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    tpu.vector_store %arg1[%c0_1, %c0_2], %1 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    %cst = arith.constant 3.000000e+00 : f32
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.broadcast %cst : f32 to vector<128x256xf32>
    %3 = arith.mulf %0, %2 : vector<128x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %3 <strides = []> : memref<128x256xf32, #vmem>, vector<128x256xf32>, 
    return
  }
}
