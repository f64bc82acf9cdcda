// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x2x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    %2 = arith.mulf %0, %1 : vector<128x2x128xbf16>
    %3 = arith.addf %2, %0 : vector<128x2x128xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %4 = vector.load %arg2[%c0_5, %c0_6, %c0_7] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    tpu.vector_store %arg2[%c0_5, %c0_6, %c0_7], %3 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x2x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = vector.load %1[%c0, %c0] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %3 = vector.shape_cast %2 : vector<128x128xi32> to vector<1x128x128xi32>
    %cst = arith.constant dense<16> : vector<1x128x128xi32>
    %4 = arith.shli %3, %cst : vector<1x128x128xi32>
    %cst_0 = arith.constant dense<-65536> : vector<1x128x128xi32>
    %5 = arith.andi %3, %cst_0 : vector<1x128x128xi32>
    %6 = tpu.concatenate %4, %5 in 0 : vector<1x128x128xi32>, vector<1x128x128xi32> -> vector<2x128x128xi32>
    %7 = tpu.bitcast %6 : vector<2x128x128xi32> -> vector<2x128x128xf32>
    %8 = arith.truncf %7 : vector<2x128x128xf32> to vector<2x128x128xbf16>
    %9 = tpu.memref_bitcast %arg1 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %10 = tpu.memref_reshape %9 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %11 = vector.load %10[%c0, %c0] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %12 = vector.shape_cast %11 : vector<128x128xi32> to vector<1x128x128xi32>
    %cst_1 = arith.constant dense<16> : vector<1x128x128xi32>
    %13 = arith.shli %12, %cst_1 : vector<1x128x128xi32>
    %cst_2 = arith.constant dense<-65536> : vector<1x128x128xi32>
    %14 = arith.andi %12, %cst_2 : vector<1x128x128xi32>
    %15 = tpu.concatenate %13, %14 in 0 : vector<1x128x128xi32>, vector<1x128x128xi32> -> vector<2x128x128xi32>
    %16 = tpu.bitcast %15 : vector<2x128x128xi32> -> vector<2x128x128xf32>
    %17 = arith.truncf %16 : vector<2x128x128xf32> to vector<2x128x128xbf16>
    %18 = arith.mulf %8, %17 : vector<2x128x128xbf16>
    %19 = arith.addf %18, %8 : vector<2x128x128xbf16>
    %20 = tpu.bitcast %19 : vector<2x128x128xbf16> -> vector<2x128x128xi16>
    %21 = arith.extui %20 : vector<2x128x128xi16> to vector<2x128x128xi32>
    %22 = vector.extract_strided_slice %21 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %23 = vector.extract_strided_slice %21 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %cst_3 = arith.constant dense<16> : vector<1x128x128xi32>
    %24 = arith.shli %23, %cst_3 : vector<1x128x128xi32>
    %25 = arith.ori %22, %24 : vector<1x128x128xi32>
    %26 = vector.shape_cast %25 : vector<1x128x128xi32> to vector<128x128xi32>
    %27 = tpu.memref_bitcast %arg2 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %28 = tpu.memref_reshape %27 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    tpu.vector_store %28[%c0, %c0], %26 <strides = []> : memref<128x128xi32, #vmem>, vector<128x128xi32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x2x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0, %c0] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    %1 = vector.shape_cast %0 : vector<128x2x128xbf16> to vector<128x256xbf16>
    %2 = vector.extract_strided_slice %1 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x256xbf16> to vector<128x128xbf16>
    %3 = vector.extract_strided_slice %1 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x256xbf16> to vector<128x128xbf16>
    %4 = vector.shape_cast %2 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %5 = vector.shape_cast %3 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %6 = tpu.concatenate %4, %5 in 0 : vector<1x128x128xbf16>, vector<1x128x128xbf16> -> vector<2x128x128xbf16>
    %7 = vector.load %arg1[%c0, %c0, %c0] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    %8 = vector.shape_cast %7 : vector<128x2x128xbf16> to vector<128x256xbf16>
    %9 = vector.extract_strided_slice %8 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x256xbf16> to vector<128x128xbf16>
    %10 = vector.extract_strided_slice %8 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x256xbf16> to vector<128x128xbf16>
    %11 = vector.shape_cast %9 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %12 = vector.shape_cast %10 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %13 = tpu.concatenate %11, %12 in 0 : vector<1x128x128xbf16>, vector<1x128x128xbf16> -> vector<2x128x128xbf16>
    %14 = arith.mulf %6, %13 : vector<2x128x128xbf16>
    %15 = arith.addf %14, %6 : vector<2x128x128xbf16>
    %16 = vector.extract_strided_slice %15 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xbf16> to vector<1x128x128xbf16>
    %17 = vector.extract_strided_slice %15 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xbf16> to vector<1x128x128xbf16>
    %18 = vector.shape_cast %16 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %19 = vector.shape_cast %17 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %20 = tpu.concatenate %18, %19 in 1 : vector<128x128xbf16>, vector<128x128xbf16> -> vector<128x256xbf16>
    %21 = vector.shape_cast %20 : vector<128x256xbf16> to vector<128x2x128xbf16>
    tpu.vector_store %arg2[%c0, %c0, %c0], %21 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
