// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xf32, #vmem>, %arg1: memref<128x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    %1 = vector.extract_strided_slice %0 offsets = [0, 224], sizes = [128, 32], strides = [1, 1] : vector<128x256xf32> to vector<128x32xf32>
    %2 = vector.extract_strided_slice %0 offsets = [0, 0], sizes = [128, 224], strides = [1, 1] : vector<128x256xf32> to vector<128x224xf32>
    %3 = tpu.concatenate %1, %2 in 1 : vector<128x32xf32>, vector<128x224xf32> -> vector<128x256xf32>
    %4 = arith.addf %0, %3 : vector<128x256xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %5 = vector.load %arg1[%c0_1, %c0_2] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %4 <strides = []> : memref<128x256xf32, #vmem>, vector<128x256xf32>, 
    return
  }
}
