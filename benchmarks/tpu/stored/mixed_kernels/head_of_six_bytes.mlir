// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x6x128xi8, #vmem>, %arg1: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x6x128xi8, #vmem>, vector<128x6x128xi8>
    %1 = vector.extract_strided_slice %0 offsets = [0, 5, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x6x128xi8> to vector<128x1x128xi8>
    %2 = vector.shape_cast %1 : vector<128x1x128xi8> to vector<128x128xi8>
    %3 = arith.sitofp %2 : vector<128x128xi8> to vector<128x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %4 = vector.load %arg1[%c0_2, %c0_3] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %3 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
