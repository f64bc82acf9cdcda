// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf32, #vmem>, %arg1: memref<128x128xf32, #vmem>, %arg2: memref<128x128xf32, #vmem>, %arg3: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x4x128xf32, #vmem>, vector<128x4x128xf32>
    %1 = vector.extract_strided_slice %0 offsets = [0, 0, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x4x128xf32> to vector<128x1x128xf32>
    %2 = vector.shape_cast %1 : vector<128x1x128xf32> to vector<128x128xf32>
    %3 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x4x128xf32> to vector<128x1x128xf32>
    %4 = vector.shape_cast %3 : vector<128x1x128xf32> to vector<128x128xf32>
    %5 = vector.extract_strided_slice %0 offsets = [0, 2, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x4x128xf32> to vector<128x1x128xf32>
    %6 = vector.shape_cast %5 : vector<128x1x128xf32> to vector<128x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %7 = vector.load %arg1[%c0_2, %c0_3] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %2 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %8 = vector.load %arg2[%c0_4, %c0_5] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg2[%c0_4, %c0_5], %4 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %9 = vector.load %arg3[%c0_6, %c0_7] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg3[%c0_6, %c0_7], %6 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf32, #vmem>, %arg1: memref<128x128xf32, #vmem>, %arg2: memref<128x128xf32, #vmem>, %arg3: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_reshape %arg0 : memref<128x4x128xf32, #vmem> -> memref<512x128xf32, #vmem>
    %c0_1 = arith.constant 0 : index
    %1 = tpu.strided_load %0[%c0_1, %c0_1] <strides = [4, 1]> : memref<512x128xf32, #vmem>, vector<128x128xf32>
    %c1 = arith.constant 1 : index
    %2 = tpu.strided_load %0[%c1, %c0_1] <strides = [4, 1]> : memref<512x128xf32, #vmem>, vector<128x128xf32>
    %c2 = arith.constant 2 : index
    %3 = tpu.strided_load %0[%c2, %c0_1] <strides = [4, 1]> : memref<512x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %1 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_2, %c0_3], %2 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    tpu.vector_store %arg3[%c0_4, %c0_5], %3 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
