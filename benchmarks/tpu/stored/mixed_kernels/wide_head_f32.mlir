// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x256xf32, #vmem>, %arg1: memref<128x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x8x256xf32, #vmem>, vector<128x8x256xf32>
    %1 = vector.extract_strided_slice %0 offsets = [0, 6, 0], sizes = [128, 1, 256], strides = [1, 1, 1] : vector<128x8x256xf32> to vector<128x1x256xf32>
    %2 = vector.shape_cast %1 : vector<128x1x256xf32> to vector<128x256xf32>
    %3 = math.exp %2 : vector<128x256xf32>
    %4 = arith.truncf %3 : vector<128x256xf32> to vector<128x256xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %5 = vector.load %arg1[%c0_2, %c0_3] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3], %4 <strides = []> : memref<128x256xbf16, #vmem>, vector<128x256xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x256xf32, #vmem>, %arg1: memref<128x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %0 = vector.load %arg0[%c0, %c6, %c0] : memref<128x8x256xf32, #vmem>, vector<128x1x256xf32>
    %1 = vector.shape_cast %0 : vector<128x1x256xf32> to vector<128x256xf32>
    %2 = math.exp %1 : vector<128x256xf32>
    %3 = arith.truncf %2 : vector<128x256xf32> to vector<128x256xbf16>
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    tpu.vector_store %arg1[%c0_0, %c0_1], %3 <strides = []> : memref<128x256xbf16, #vmem>, vector<128x256xbf16>, 
    return
  }
}
