// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<2x32x256xbf16, #vmem>, %arg1: memref<256x2x128xbf16, #vmem>, %arg2: memref<32x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0, %c0_1] : memref<256x2x128xbf16, #vmem>, vector<256x2x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %1 = vector.load %arg0[%c0_2, %c0_3, %c0_4] : memref<2x32x256xbf16, #vmem>, vector<1x32x256xbf16>
    %2 = vector.shape_cast %1 : vector<1x32x256xbf16> to vector<32x256xbf16>
    %3 = vector.extract_strided_slice %0 offsets = [0, 0, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x2x128xbf16> to vector<256x1x128xbf16>
    %4 = vector.shape_cast %3 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<32x128xf32>
    %5 = tpu.matmul %2, %4, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<32x256xbf16>, vector<256x128xbf16>, vector<32x128xf32> -> vector<32x128xf32>
    %6 = arith.truncf %5 : vector<32x128xf32> to vector<32x128xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %7 = vector.load %arg2[%c0_5, %c0_6] : memref<32x256xbf16, #vmem>, vector<32x128xbf16>
    tpu.vector_store %arg2[%c0_5, %c0_6], %6 <strides = []> : memref<32x256xbf16, #vmem>, vector<32x128xbf16>, 
    %c1 = arith.constant 1 : index
    %c0_7 = arith.constant 0 : index
    %c0_8 = arith.constant 0 : index
    %8 = vector.load %arg0[%c1, %c0_7, %c0_8] : memref<2x32x256xbf16, #vmem>, vector<1x32x256xbf16>
    %9 = vector.shape_cast %8 : vector<1x32x256xbf16> to vector<32x256xbf16>
    %10 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [256, 1, 128], strides = [1, 1, 1] : vector<256x2x128xbf16> to vector<256x1x128xbf16>
    %11 = vector.shape_cast %10 : vector<256x1x128xbf16> to vector<256x128xbf16>
    %cst_9 = arith.constant dense<0.000000e+00> : vector<32x128xf32>
    %12 = tpu.matmul %9, %11, %cst_9 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<32x256xbf16>, vector<256x128xbf16>, vector<32x128xf32> -> vector<32x128xf32>
    %13 = arith.truncf %12 : vector<32x128xf32> to vector<32x128xbf16>
    %c0_10 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %14 = vector.load %arg2[%c0_10, %c128] : memref<32x256xbf16, #vmem>, vector<32x128xbf16>
    tpu.vector_store %arg2[%c0_10, %c128], %13 <strides = []> : memref<32x256xbf16, #vmem>, vector<32x128xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<2x32x256xbf16, #vmem>, %arg1: memref<256x2x128xbf16, #vmem>, %arg2: memref<32x256xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<2x32x256xbf16, #vmem>, vector<1x32x256xbf16>
    %1 = vector.shape_cast %0 : vector<1x32x256xbf16> to vector<32x256xbf16>
    %2 = tpu.memref_bitcast %arg1 : memref<256x2x128xbf16, #vmem> -> memref<256x1x128xi32, #vmem>
    %3 = tpu.memref_reshape %2 : memref<256x1x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %c0_2 = arith.constant 0 : index
    %4 = vector.load %3[%c0_2, %c0_2] : memref<256x128xi32, #vmem>, vector<256x128xi32>
    %cst = arith.constant dense<16> : vector<256x128xi32>
    %5 = arith.shli %4, %cst : vector<256x128xi32>
    %6 = tpu.bitcast %5 : vector<256x128xi32> -> vector<256x128xf32>
    %7 = arith.truncf %6 : vector<256x128xf32> to vector<256x128xbf16>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<32x128xf32>
    %8 = tpu.matmul %1, %7, %cst_3 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<32x256xbf16>, vector<256x128xbf16>, vector<32x128xf32> -> vector<32x128xf32>
    %9 = arith.truncf %8 : vector<32x128xf32> to vector<32x128xbf16>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_4, %c0_5], %9 <strides = []> : memref<32x256xbf16, #vmem>, vector<32x128xbf16>, 
    %c1 = arith.constant 1 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %10 = vector.load %arg0[%c1, %c0_6, %c0_7] : memref<2x32x256xbf16, #vmem>, vector<1x32x256xbf16>
    %11 = vector.shape_cast %10 : vector<1x32x256xbf16> to vector<32x256xbf16>
    %cst_8 = arith.constant dense<-65536> : vector<256x128xi32>
    %12 = arith.andi %4, %cst_8 : vector<256x128xi32>
    %13 = tpu.bitcast %12 : vector<256x128xi32> -> vector<256x128xf32>
    %14 = arith.truncf %13 : vector<256x128xf32> to vector<256x128xbf16>
    %15 = tpu.matmul %11, %14, %cst_3 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<32x256xbf16>, vector<256x128xbf16>, vector<32x128xf32> -> vector<32x128xf32>
    %16 = arith.truncf %15 : vector<32x128xf32> to vector<32x128xbf16>
    %c0_9 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    tpu.vector_store %arg2[%c0_9, %c128], %16 <strides = []> : memref<32x256xbf16, #vmem>, vector<32x128xbf16>, 
    return
  }
}
