// input:v4 input:v5e input:v5p input:v6e input:v7x output:v5e output:v5p
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x6x128xf32, #vmem>, %arg1: memref<64x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<64x6x128xf32, #vmem>, vector<64x6x128xf32>
    %1 = vector.extract_strided_slice %0 offsets = [0, 4, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x6x128xf32> to vector<64x1x128xf32>
    %2 = vector.shape_cast %1 : vector<64x1x128xf32> to vector<64x128xf32>
    %3 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x6x128xf32> to vector<64x1x128xf32>
    %4 = vector.shape_cast %3 : vector<64x1x128xf32> to vector<64x128xf32>
    %5 = arith.addf %2, %4 : vector<64x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %6 = vector.load %arg1[%c0_2, %c0_3] : memref<64x128xf32, #vmem>, vector<64x128xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %5 <strides = []> : memref<64x128xf32, #vmem>, vector<64x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v6e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x6x128xf32, #vmem>, %arg1: memref<64x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %0 = vector.load %arg0[%c0, %c4, %c0] : memref<64x6x128xf32, #vmem>, vector<64x1x128xf32>
    %1 = vector.shape_cast %0 : vector<64x1x128xf32> to vector<64x128xf32>
    %c1 = arith.constant 1 : index
    %2 = vector.load %arg0[%c0, %c1, %c0] : memref<64x6x128xf32, #vmem>, vector<64x1x128xf32>
    %3 = vector.shape_cast %2 : vector<64x1x128xf32> to vector<64x128xf32>
    %4 = arith.addf %1, %3 : vector<64x128xf32>
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    tpu.vector_store %arg1[%c0_0, %c0_1], %4 <strides = []> : memref<64x128xf32, #vmem>, vector<64x128xf32>, 
    return
  }
}
// -----
// output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x6x128xf32, #vmem>, %arg1: memref<64x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %0 = vector.load %arg0[%c0_1, %c4, %c0_1] : memref<64x6x128xf32, #vmem>, vector<64x1x128xf32>
    %c1 = arith.constant 1 : index
    %1 = vector.load %arg0[%c0_1, %c1, %c0_1] : memref<64x6x128xf32, #vmem>, vector<64x1x128xf32>
    %2 = arith.addf %0, %1 : vector<64x1x128xf32>
    %3 = vector.shape_cast %2 : vector<64x1x128xf32> to vector<64x128xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %3 <strides = []> : memref<64x128xf32, #vmem>, vector<64x128xf32>, 
    return
  }
}
