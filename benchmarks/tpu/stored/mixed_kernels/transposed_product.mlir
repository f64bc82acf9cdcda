// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xbf16, #vmem>, %arg1: memref<128x256xbf16, #vmem>, %arg2: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x128xbf16, #vmem>, vector<256x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<256x256xf32>
    %2 = tpu.matmul %0, %1, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<256x128xbf16>, vector<128x256xbf16>, vector<256x256xf32> -> vector<256x256xf32>
    %3 = tpu.transpose %2, [1, 0] : vector<256x256xf32> -> vector<256x256xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %4 = vector.load %arg2[%c0_3, %c0_4] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %3 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xbf16, #vmem>, %arg1: memref<128x256xbf16, #vmem>, %arg2: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x128xbf16, #vmem>, vector<256x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<256x256xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = tpu.transpose %1, [1, 0] : vector<128x256xbf16> -> vector<256x128xbf16>
    %3 = tpu.matmul %2, %0, %cst <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<256x128xbf16>, vector<256x128xbf16>, vector<256x256xf32> -> vector<256x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %3 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
