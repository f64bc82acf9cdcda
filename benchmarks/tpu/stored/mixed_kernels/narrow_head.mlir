// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x64xbf16, #vmem>, %arg1: memref<128x64xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x8x64xbf16, #vmem>, vector<128x8x64xbf16>
    %1 = vector.extract_strided_slice %0 offsets = [0, 3, 0], sizes = [128, 1, 64], strides = [1, 1, 1] : vector<128x8x64xbf16> to vector<128x1x64xbf16>
    %2 = vector.shape_cast %1 : vector<128x1x64xbf16> to vector<128x64xbf16>
    %3 = arith.extf %2 : vector<128x64xbf16> to vector<128x64xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %4 = vector.load %arg1[%c0_2, %c0_3] : memref<128x64xf32, #vmem>, vector<128x64xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %3 <strides = []> : memref<128x64xf32, #vmem>, vector<128x64xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x64xbf16, #vmem>, %arg1: memref<128x64xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<128x8x64xbf16, #vmem> -> memref<128x4x64xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x4x64xi32, #vmem> -> memref<512x64xi32, #vmem>
    %c1 = arith.constant 1 : index
    %c0_1 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c1, %c0_1] <strides = [4, 1]> : memref<512x64xi32, #vmem>, vector<128x64xi32>
    %cst = arith.constant dense<-65536> : vector<128x64xi32>
    %3 = arith.andi %2, %cst : vector<128x64xi32>
    %4 = tpu.bitcast %3 : vector<128x64xi32> -> vector<128x64xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %4 <strides = []> : memref<128x64xf32, #vmem>, vector<128x64xf32>, 
    return
  }
}
