// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<96x16x128xbf16, #vmem>, %arg1: memref<96x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<96x16x128xbf16, #vmem>, vector<96x16x128xbf16>
    %1 = arith.extf %0 : vector<96x16x128xbf16> to vector<96x16x128xf32>
    %2 = vector.extract_strided_slice %1 offsets = [0, 10, 0], sizes = [96, 1, 128], strides = [1, 1, 1] : vector<96x16x128xf32> to vector<96x1x128xf32>
    %3 = vector.shape_cast %2 : vector<96x1x128xf32> to vector<96x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %4 = vector.load %arg1[%c0_2, %c0_3] : memref<96x128xf32, #vmem>, vector<96x128xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %3 <strides = []> : memref<96x128xf32, #vmem>, vector<96x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<96x16x128xbf16, #vmem>, %arg1: memref<96x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<96x16x128xbf16, #vmem> -> memref<96x8x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<96x8x128xi32, #vmem> -> memref<768x128xi32, #vmem>
    %c5 = arith.constant 5 : index
    %c0_1 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c5, %c0_1] <strides = [8, 1]> : memref<768x128xi32, #vmem>, vector<96x128xi32>
    %cst = arith.constant dense<16> : vector<96x128xi32>
    %3 = arith.shli %2, %cst : vector<96x128xi32>
    %4 = tpu.bitcast %3 : vector<96x128xi32> -> vector<96x128xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %4 <strides = []> : memref<96x128xf32, #vmem>, vector<96x128xf32>, 
    return
  }
}
