// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x2x128xbf16, #vmem>, %arg1: memref<256x128xbf16, #vmem>, %arg2: memref<256x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<256x2x128xbf16, #vmem>, vector<256x2x128xbf16>
    %1 = vector.extract_strided_slice %0 offsets = [0, 0, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x2x128xbf16> to vector<256x1x128xbf16>
    %2 = vector.shape_cast %1 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %3 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x2x128xbf16> to vector<256x1x128xbf16>
    %4 = vector.shape_cast %3 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %5 = vector.load %arg1[%c0_2, %c0_3] : memref<256x128xbf16, #vmem>, vector<256x128xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3], %2 <strides = []> : memref<256x128xbf16, #vmem>, vector<256x128xbf16>, 
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %6 = vector.load %arg2[%c0_4, %c0_5] : memref<256x128xbf16, #vmem>, vector<256x128xbf16>
    tpu.vector_store %arg2[%c0_4, %c0_5], %4 <strides = []> : memref<256x128xbf16, #vmem>, vector<256x128xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x2x128xbf16, #vmem>, %arg1: memref<256x128xbf16, #vmem>, %arg2: memref<256x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<256x2x128xbf16, #vmem> -> memref<256x1x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<256x1x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %2 = vector.load %1[%c0_1, %c0_1] : memref<256x128xi32, #vmem>, vector<256x128xi32>
    %cst = arith.constant dense<16> : vector<256x128xi32>
    %3 = arith.shli %2, %cst : vector<256x128xi32>
    %4 = tpu.bitcast %3 : vector<256x128xi32> -> vector<256x128xf32>
    %5 = arith.truncf %4 : vector<256x128xf32> to vector<256x128xbf16>
    %cst_2 = arith.constant dense<-65536> : vector<256x128xi32>
    %6 = arith.andi %2, %cst_2 : vector<256x128xi32>
    %7 = tpu.bitcast %6 : vector<256x128xi32> -> vector<256x128xf32>
    %8 = arith.truncf %7 : vector<256x128xf32> to vector<256x128xbf16>
    tpu.vector_store %arg1[%c0, %c0_0], %5 <strides = []> : memref<256x128xbf16, #vmem>, vector<256x128xbf16>, 
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_3, %c0_4], %8 <strides = []> : memref<256x128xbf16, #vmem>, vector<256x128xbf16>, 
    return
  }
}
