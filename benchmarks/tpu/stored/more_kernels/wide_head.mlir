// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x256xbf16, #vmem>, %arg1: memref<128x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x4x256xbf16, #vmem>, vector<128x4x256xbf16>
    %1 = vector.extract_strided_slice %0 offsets = [0, 2, 0], sizes = [128, 1, 256], strides = [1, 1, 1] : vector<128x4x256xbf16> to vector<128x1x256xbf16>
    %2 = vector.shape_cast %1 : vector<128x1x256xbf16> to vector<128x256xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_2, %c0_3] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3], %2 <strides = []> : memref<128x256xbf16, #vmem>, vector<128x256xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x256xbf16, #vmem>, %arg1: memref<128x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<128x4x256xbf16, #vmem> -> memref<128x2x256xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = vector.load %0[%c0_1, %c1, %c0_1] : memref<128x2x256xi32, #vmem>, vector<128x1x256xi32>
    %2 = vector.shape_cast %1 : vector<128x1x256xi32> to vector<128x256xi32>
    %cst = arith.constant dense<16> : vector<128x256xi32>
    %3 = arith.shli %2, %cst : vector<128x256xi32>
    %4 = tpu.bitcast %3 : vector<128x256xi32> -> vector<128x256xf32>
    %5 = arith.truncf %4 : vector<128x256xf32> to vector<128x256xbf16>
    tpu.vector_store %arg1[%c0, %c0_0], %5 <strides = []> : memref<128x256xbf16, #vmem>, vector<128x256xbf16>, 
    return
  }
}
