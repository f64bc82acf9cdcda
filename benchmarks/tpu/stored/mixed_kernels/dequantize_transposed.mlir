// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xi8, #vmem>, %arg1: memref<256x1xf32, #vmem>, %arg2: memref<256x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xi8, #vmem>, vector<256x256xi8>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x1xf32, #vmem>, vector<256x1xf32>
    %2 = arith.sitofp %0 : vector<256x256xi8> to vector<256x256xf32>
    %3 = vector.broadcast %1 : vector<256x1xf32> to vector<256x256xf32>
    %4 = arith.mulf %2, %3 : vector<256x256xf32>
    %5 = tpu.transpose %4, [1, 0] : vector<256x256xf32> -> vector<256x256xf32>
    %6 = arith.truncf %5 : vector<256x256xf32> to vector<256x256xbf16>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %7 = vector.load %arg2[%c0_3, %c0_4] : memref<256x256xbf16, #vmem>, vector<256x256xbf16>
    tpu.vector_store %arg2[%c0_3, %c0_4], %6 <strides = []> : memref<256x256xbf16, #vmem>, vector<256x256xbf16>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xi8, #vmem>, %arg1: memref<256x1xf32, #vmem>, %arg2: memref<256x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xi8, #vmem>, vector<256x256xi8>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x1xf32, #vmem>, vector<256x1xf32>
    %2 = tpu.transpose %0, [1, 0] : vector<256x256xi8> -> vector<256x256xi8>
    %3 = arith.sitofp %2 : vector<256x256xi8> to vector<256x256xf32>
    %4 = tpu.transpose %1, [1, 0] : vector<256x1xf32> -> vector<1x256xf32>
    %5 = vector.broadcast %4 : vector<1x256xf32> to vector<256x256xf32>
    %6 = arith.mulf %3, %5 : vector<256x256xf32>
    %7 = arith.truncf %6 : vector<256x256xf32> to vector<256x256xbf16>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_3, %c0_4], %7 <strides = []> : memref<256x256xbf16, #vmem>, vector<256x256xbf16>, 
    return
  }
}
