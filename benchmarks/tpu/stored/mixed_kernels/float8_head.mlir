// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf8E4M3FN, #vmem>, %arg1: memref<128x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x4x128xf8E4M3FN, #vmem>, vector<128x4x128xf8E4M3FN>
    %1 = arith.extf %0 : vector<128x4x128xf8E4M3FN> to vector<128x4x128xbf16>
    %2 = vector.extract_strided_slice %1 offsets = [0, 2, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x4x128xbf16> to vector<128x1x128xbf16>
    %3 = vector.shape_cast %2 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %4 = vector.load %arg1[%c0_2, %c0_3] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3], %3 <strides = []> : memref<128x128xbf16, #vmem>, vector<128x128xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf8E4M3FN, #vmem>, %arg1: memref<128x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<128x4x128xf8E4M3FN, #vmem> -> memref<128x1x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %2 = vector.load %1[%c0_1, %c0_1] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %cst = arith.constant dense<16> : vector<128x128xi32>
    %3 = arith.shrui %2, %cst : vector<128x128xi32>
    %4 = arith.trunci %3 : vector<128x128xi32> to vector<128x128xi8>
    %5 = tpu.bitcast %4 : vector<128x128xi8> -> vector<128x128xf8E4M3FN>
    %6 = arith.extf %5 : vector<128x128xf8E4M3FN> to vector<128x128xbf16>
    tpu.vector_store %arg1[%c0, %c0_0], %6 <strides = []> : memref<128x128xbf16, #vmem>, vector<128x128xbf16>, 
    return
  }
}
