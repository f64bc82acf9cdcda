// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x128xf32, #vmem>, %arg1: memref<128x128xf32, #vmem>, %arg2: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    %2 = vector.shape_cast %0 : vector<128x128xf32> to vector<128x1x128xf32>
    %3 = vector.shape_cast %1 : vector<128x128xf32> to vector<128x1x128xf32>
    %4 = tpu.concatenate %2, %3 in 1 : vector<128x1x128xf32>, vector<128x1x128xf32> -> vector<128x2x128xf32>
    %5 = vector.shape_cast %4 : vector<128x2x128xf32> to vector<256x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %6 = vector.load %arg2[%c0_3, %c0_4] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %5 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x128xf32, #vmem>, %arg1: memref<128x128xf32, #vmem>, %arg2: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    %c0_3 = arith.constant 0 : index
    tpu.strided_store %arg2[%c0_3, %c0_3], %0 <strides = [2, 1]> : memref<256x128xf32, #vmem>, vector<128x128xf32>
    %c1 = arith.constant 1 : index
    tpu.strided_store %arg2[%c1, %c0_3], %1 <strides = [2, 1]> : memref<256x128xf32, #vmem>, vector<128x128xf32>
    return
  }
}
