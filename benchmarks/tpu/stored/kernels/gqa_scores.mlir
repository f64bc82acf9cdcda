// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<4x16x128xbf16, #vmem>, %arg1: memref<256x4x128xbf16, #vmem>, %arg2: memref<4x16x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0, %c0_1] : memref<256x4x128xbf16, #vmem>, vector<256x4x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %1 = vector.load %arg0[%c0_2, %c0_3, %c0_4] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %2 = vector.shape_cast %1 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %3 = vector.extract_strided_slice %0 offsets = [0, 0, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x4x128xbf16> to vector<256x1x128xbf16>
    %4 = vector.shape_cast %3 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %5 = tpu.transpose %4, [1, 0] : vector<256x128xbf16> -> vector<128x256xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<16x256xf32>
    %6 = tpu.matmul %2, %5, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<128x256xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %7 = vector.load %arg2[%c0_5, %c0_6, %c0_7] : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>
    %8 = vector.shape_cast %7 : vector<1x16x256xf32> to vector<16x256xf32>
    %9 = vector.shape_cast %6 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c0_5, %c0_6, %c0_7], %9 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    %c1 = arith.constant 1 : index
    %c0_8 = arith.constant 0 : index
    %c0_9 = arith.constant 0 : index
    %10 = vector.load %arg0[%c1, %c0_8, %c0_9] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %11 = vector.shape_cast %10 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %12 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x4x128xbf16> to vector<256x1x128xbf16>
    %13 = vector.shape_cast %12 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %14 = tpu.transpose %13, [1, 0] : vector<256x128xbf16> -> vector<128x256xbf16>
    %cst_10 = arith.constant dense<0.000000e+00> : vector<16x256xf32>
    %15 = tpu.matmul %11, %14, %cst_10 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<128x256xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %c1_11 = arith.constant 1 : index
    %c0_12 = arith.constant 0 : index
    %c0_13 = arith.constant 0 : index
    %16 = vector.load %arg2[%c1_11, %c0_12, %c0_13] : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>
    %17 = vector.shape_cast %16 : vector<1x16x256xf32> to vector<16x256xf32>
    %18 = vector.shape_cast %15 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c1_11, %c0_12, %c0_13], %18 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    %c2 = arith.constant 2 : index
    %c0_14 = arith.constant 0 : index
    %c0_15 = arith.constant 0 : index
    %19 = vector.load %arg0[%c2, %c0_14, %c0_15] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %20 = vector.shape_cast %19 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %21 = vector.extract_strided_slice %0 offsets = [0, 2, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x4x128xbf16> to vector<256x1x128xbf16>
    %22 = vector.shape_cast %21 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %23 = tpu.transpose %22, [1, 0] : vector<256x128xbf16> -> vector<128x256xbf16>
    %cst_16 = arith.constant dense<0.000000e+00> : vector<16x256xf32>
    %24 = tpu.matmul %20, %23, %cst_16 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<128x256xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %c2_17 = arith.constant 2 : index
    %c0_18 = arith.constant 0 : index
    %c0_19 = arith.constant 0 : index
    %25 = vector.load %arg2[%c2_17, %c0_18, %c0_19] : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>
    %26 = vector.shape_cast %25 : vector<1x16x256xf32> to vector<16x256xf32>
    %27 = vector.shape_cast %24 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c2_17, %c0_18, %c0_19], %27 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    %c3 = arith.constant 3 : index
    %c0_20 = arith.constant 0 : index
    %c0_21 = arith.constant 0 : index
    %28 = vector.load %arg0[%c3, %c0_20, %c0_21] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %29 = vector.shape_cast %28 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %30 = vector.extract_strided_slice %0 offsets = [0, 3, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x4x128xbf16> to vector<256x1x128xbf16>
    %31 = vector.shape_cast %30 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %32 = tpu.transpose %31, [1, 0] : vector<256x128xbf16> -> vector<128x256xbf16>
    %cst_22 = arith.constant dense<0.000000e+00> : vector<16x256xf32>
    %33 = tpu.matmul %29, %32, %cst_22 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<128x256xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %c3_23 = arith.constant 3 : index
    %c0_24 = arith.constant 0 : index
    %c0_25 = arith.constant 0 : index
    %34 = vector.load %arg2[%c3_23, %c0_24, %c0_25] : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>
    %35 = vector.shape_cast %34 : vector<1x16x256xf32> to vector<16x256xf32>
    %36 = vector.shape_cast %33 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c3_23, %c0_24, %c0_25], %36 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<4x16x128xbf16, #vmem>, %arg1: memref<256x4x128xbf16, #vmem>, %arg2: memref<4x16x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %1 = vector.shape_cast %0 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %2 = tpu.memref_bitcast %arg1 : memref<256x4x128xbf16, #vmem> -> memref<256x2x128xi32, #vmem>
    %3 = tpu.memref_reshape %2 : memref<256x2x128xi32, #vmem> -> memref<512x128xi32, #vmem>
    %c0_2 = arith.constant 0 : index
    %4 = tpu.strided_load %3[%c0_2, %c0_2] <strides = [2, 1]> : memref<512x128xi32, #vmem>, vector<256x128xi32>
    %cst = arith.constant dense<16> : vector<256x128xi32>
    %5 = arith.shli %4, %cst : vector<256x128xi32>
    %6 = tpu.bitcast %5 : vector<256x128xi32> -> vector<256x128xf32>
    %7 = arith.truncf %6 : vector<256x128xf32> to vector<256x128xbf16>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<16x256xf32>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %8 = tpu.matmul %1, %7, %cst_3 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<256x128xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %9 = vector.shape_cast %8 : vector<16x256xf32> to vector<1x16x256xf32>
    %c1 = arith.constant 1 : index
    %10 = tpu.strided_load %3[%c1, %c0_2] <strides = [2, 1]> : memref<512x128xi32, #vmem>, vector<256x128xi32>
    tpu.vector_store %arg2[%c0_4, %c0_5, %c0_6], %9 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    %c1_7 = arith.constant 1 : index
    %c0_8 = arith.constant 0 : index
    %c0_9 = arith.constant 0 : index
    %11 = vector.load %arg0[%c1_7, %c0_8, %c0_9] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %12 = vector.shape_cast %11 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %c1_10 = arith.constant 1 : index
    %c0_11 = arith.constant 0 : index
    %c0_12 = arith.constant 0 : index
    %cst_13 = arith.constant dense<-65536> : vector<256x128xi32>
    %13 = arith.andi %4, %cst_13 : vector<256x128xi32>
    %14 = tpu.bitcast %13 : vector<256x128xi32> -> vector<256x128xf32>
    %15 = arith.truncf %14 : vector<256x128xf32> to vector<256x128xbf16>
    %16 = tpu.matmul %12, %15, %cst_3 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<256x128xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %17 = vector.shape_cast %16 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c1_10, %c0_11, %c0_12], %17 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    %c2 = arith.constant 2 : index
    %c0_14 = arith.constant 0 : index
    %c0_15 = arith.constant 0 : index
    %18 = vector.load %arg0[%c2, %c0_14, %c0_15] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %19 = vector.shape_cast %18 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %c2_16 = arith.constant 2 : index
    %c0_17 = arith.constant 0 : index
    %c0_18 = arith.constant 0 : index
    %20 = arith.shli %10, %cst : vector<256x128xi32>
    %21 = tpu.bitcast %20 : vector<256x128xi32> -> vector<256x128xf32>
    %22 = arith.truncf %21 : vector<256x128xf32> to vector<256x128xbf16>
    %23 = tpu.matmul %19, %22, %cst_3 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<256x128xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %24 = vector.shape_cast %23 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c2_16, %c0_17, %c0_18], %24 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    %c3 = arith.constant 3 : index
    %c0_19 = arith.constant 0 : index
    %c0_20 = arith.constant 0 : index
    %25 = vector.load %arg0[%c3, %c0_19, %c0_20] : memref<4x16x128xbf16, #vmem>, vector<1x16x128xbf16>
    %26 = vector.shape_cast %25 : vector<1x16x128xbf16> to vector<16x128xbf16>
    %c3_21 = arith.constant 3 : index
    %c0_22 = arith.constant 0 : index
    %c0_23 = arith.constant 0 : index
    %27 = arith.andi %10, %cst_13 : vector<256x128xi32>
    %28 = tpu.bitcast %27 : vector<256x128xi32> -> vector<256x128xf32>
    %29 = arith.truncf %28 : vector<256x128xf32> to vector<256x128xbf16>
    %30 = tpu.matmul %26, %29, %cst_3 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<16x128xbf16>, vector<256x128xbf16>, vector<16x256xf32> -> vector<16x256xf32>
    %31 = vector.shape_cast %30 : vector<16x256xf32> to vector<1x16x256xf32>
    tpu.vector_store %arg2[%c3_21, %c0_22, %c0_23], %31 <strides = []> : memref<4x16x256xf32, #vmem>, vector<1x16x256xf32>, 
    return
  }
}
