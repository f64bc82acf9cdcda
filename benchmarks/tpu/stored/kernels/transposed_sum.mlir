// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x512xf32, #vmem>, %arg1: memref<256x512xf32, #vmem>, %arg2: memref<512x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x512xf32, #vmem>, vector<256x512xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x512xf32, #vmem>, vector<256x512xf32>
    %2 = tpu.transpose %0, [1, 0] : vector<256x512xf32> -> vector<512x256xf32>
    %3 = tpu.transpose %1, [1, 0] : vector<256x512xf32> -> vector<512x256xf32>
    %4 = arith.addf %2, %3 : vector<512x256xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %5 = vector.load %arg2[%c0_3, %c0_4] : memref<512x256xf32, #vmem>, vector<512x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %4 <strides = []> : memref<512x256xf32, #vmem>, vector<512x256xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x512xf32, #vmem>, %arg1: memref<256x512xf32, #vmem>, %arg2: memref<512x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x512xf32, #vmem>, vector<256x512xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x512xf32, #vmem>, vector<256x512xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = arith.addf %0, %1 : vector<256x512xf32>
    %3 = tpu.transpose %2, [1, 0] : vector<256x512xf32> -> vector<512x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %3 <strides = []> : memref<512x256xf32, #vmem>, vector<512x256xf32>, 
    return
  }
}
