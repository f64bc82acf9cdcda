// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xbf16, #vmem>, %arg1: memref<256x512xbf16, #vmem>, %arg2: memref<128x64xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x512xbf16, #vmem>, vector<256x512xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<128x512xf32>
    %2 = tpu.matmul %0, %1, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<128x256xbf16>, vector<256x512xbf16>, vector<128x512xf32> -> vector<128x512xf32>
    %3 = vector.extract_strided_slice %2 offsets = [0, 192], sizes = [128, 64], strides = [1, 1] : vector<128x512xf32> to vector<128x64xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %4 = vector.load %arg2[%c0_3, %c0_4] : memref<128x64xf32, #vmem>, vector<128x64xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %3 <strides = []> : memref<128x64xf32, #vmem>, vector<128x64xf32>, 
    return
  }
}
