// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xbf16, #vmem>, %arg1: memref<256x256xbf16, #vmem>, %arg2: memref<128x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = vector.broadcast %cst : f32 to vector<128x256xf32>
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %1 = vector.load %arg2[%c0, %c0_0] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    tpu.vector_store %arg2[%c0, %c0_0], %0 <strides = []> : memref<128x256xf32, #vmem>, vector<128x256xf32>, 
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %2 = vector.load %arg2[%c0_1, %c0_2] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    %3 = vector.shape_cast %2 : vector<128x256xf32> to vector<128x256xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %4 = vector.load %arg0[%c0_3, %c0_4] : memref<256x128xbf16, #vmem>, vector<256x128xbf16>
    %5 = tpu.transpose %4, [1, 0] : vector<256x128xbf16> -> vector<128x256xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %6 = vector.load %arg1[%c0_5, %c0_6] : memref<256x256xbf16, #vmem>, vector<256x256xbf16>
    %cst_7 = arith.constant dense<0.000000e+00> : vector<128x256xf32>
    %7 = tpu.matmul %5, %6, %cst_7 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<128x256xbf16>, vector<256x256xbf16>, vector<128x256xf32> -> vector<128x256xf32>
    %8 = arith.addf %3, %7 : vector<128x256xf32>
    %c0_8 = arith.constant 0 : index
    %c0_9 = arith.constant 0 : index
    %9 = vector.load %arg2[%c0_8, %c0_9] : memref<128x256xf32, #vmem>, vector<128x256xf32>
    tpu.vector_store %arg2[%c0_8, %c0_9], %8 <strides = []> : memref<128x256xf32, #vmem>, vector<128x256xf32>, 
    return
  }
}
