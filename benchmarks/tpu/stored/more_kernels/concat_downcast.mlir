// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>, %arg2: memref<128x512xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %2 = math.exp %0 : vector<128x256xf32>
    %3 = tpu.transpose %1, [1, 0] : vector<256x128xf32> -> vector<128x256xf32>
    %4 = tpu.concatenate %2, %3 in 1 : vector<128x256xf32>, vector<128x256xf32> -> vector<128x512xf32>
    %5 = arith.truncf %4 : vector<128x512xf32> to vector<128x512xbf16>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %6 = vector.load %arg2[%c0_3, %c0_4] : memref<128x512xbf16, #vmem>, vector<128x512xbf16>
    tpu.vector_store %arg2[%c0_3, %c0_4], %5 <strides = []> : memref<128x512xbf16, #vmem>, vector<128x512xbf16>, 
    return
  }
}
// -----
// output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>, %arg2: memref<128x512xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %2 = math.exp %0 : vector<128x256xf32>
    %3 = arith.truncf %2 : vector<128x256xf32> to vector<128x256xbf16>
    %c0_3 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_3, %c0_3], %3 <strides = []> : memref<128x512xbf16, #vmem>, vector<128x256xbf16>, 
    %4 = arith.truncf %1 : vector<256x128xf32> to vector<256x128xbf16>
    %5 = tpu.transpose %4, [1, 0] : vector<256x128xbf16> -> vector<128x256xbf16>
    %c256 = arith.constant 256 : index
    tpu.vector_store %arg2[%c0_3, %c256], %5 <strides = []> : memref<128x512xbf16, #vmem>, vector<128x256xbf16>, 
    return
  }
}
