// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x8x128xbf16, #vmem>, vector<128x8x128xbf16>
    %1 = vector.extract_strided_slice %0 offsets = [0, 4, 0], sizes = [128, 2, 128], strides = [1, 1, 1] : vector<128x8x128xbf16> to vector<128x2x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3, %c0_4], %1 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<128x8x128xbf16, #vmem> -> memref<128x4x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x4x128xi32, #vmem> -> memref<512x128xi32, #vmem>
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c2, %c0] <strides = [4, 1]> : memref<512x128xi32, #vmem>, vector<128x128xi32>
    %3 = tpu.memref_bitcast %arg1 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %4 = tpu.memref_reshape %3 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    tpu.vector_store %4[%c0, %c0], %2 <strides = []> : memref<128x128xi32, #vmem>, vector<128x128xi32>, 
    return
  }
}
