// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<4x128x128xf32, #vmem>, %arg1: memref<128x4x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<4x128x128xf32, #vmem>, vector<4x128x128xf32>
    %1 = tpu.transpose %0, [1, 0, 2] : vector<4x128x128xf32> -> vector<128x4x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<128x4x128xf32, #vmem>, vector<128x4x128xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3, %c0_4], %1 <strides = []> : memref<128x4x128xf32, #vmem>, vector<128x4x128xf32>, 
    return
  }
}
