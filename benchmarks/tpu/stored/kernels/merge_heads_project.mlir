// input:v4 input:v5e input:v5p input:v6e input:v7x output:v6e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x128xf32, #vmem>, %arg1: memref<1024x128xbf16, #vmem>, %arg2: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x8x128xf32, #vmem>, vector<128x8x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_2, %c0_3] : memref<1024x128xbf16, #vmem>, vector<1024x128xbf16>
    %2 = arith.truncf %0 : vector<128x8x128xf32> to vector<128x8x128xbf16>
    %3 = vector.shape_cast %2 : vector<128x8x128xbf16> to vector<128x1024xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<128x128xf32>
    %4 = tpu.matmul %3, %1, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<128x1024xbf16>, vector<1024x128xbf16>, vector<128x128xf32> -> vector<128x128xf32>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %5 = vector.load %arg2[%c0_4, %c0_5] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg2[%c0_4, %c0_5], %4 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x8x128xf32, #vmem>, %arg1: memref<1024x128xbf16, #vmem>, %arg2: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0] : memref<1024x128xbf16, #vmem>, vector<1024x128xbf16>
    %c0_1 = arith.constant 0 : index
    %1 = vector.load %arg0[%c0_1, %c0_1, %c0_1] : memref<128x8x128xf32, #vmem>, vector<128x8x128xf32>
    %2 = vector.shape_cast %1 : vector<128x8x128xf32> to vector<128x1024xf32>
    %3 = arith.truncf %2 : vector<128x1024xf32> to vector<128x1024xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<128x128xf32>
    %4 = tpu.matmul %3, %0, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<128x1024xbf16>, vector<1024x128xbf16>, vector<128x128xf32> -> vector<128x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_2, %c0_3], %4 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
