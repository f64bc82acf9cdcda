// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x8x128xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<256x8x128xf32, #vmem>, vector<256x8x128xf32>
    %1 = vector.extract_strided_slice %0 offsets = [0, 3, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x8x128xf32> to vector<256x1x128xf32>
    %2 = vector.shape_cast %1 : vector<256x1x128xf32> to vector<256x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_2, %c0_3] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %2 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x8x128xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_reshape %arg0 : memref<256x8x128xf32, #vmem> -> memref<2048x128xf32, #vmem>
    %c3 = arith.constant 3 : index
    %c0_1 = arith.constant 0 : index
    %1 = tpu.strided_load %0[%c3, %c0_1] <strides = [8, 1]> : memref<2048x128xf32, #vmem>, vector<256x128xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %1 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
