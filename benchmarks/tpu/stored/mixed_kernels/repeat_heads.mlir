// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2x128xbf16, #vmem>, %arg1: memref<64x8x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<64x2x128xbf16, #vmem>, vector<64x2x128xbf16>
    %1 = vector.shape_cast %0 : vector<64x2x128xbf16> to vector<64x2x1x128xbf16>
    %2 = vector.broadcast %1 : vector<64x2x1x128xbf16> to vector<64x2x4x128xbf16>
    %3 = vector.shape_cast %2 : vector<64x2x4x128xbf16> to vector<64x8x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %4 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3, %c0_4], %3 <strides = []> : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2x128xbf16, #vmem>, %arg1: memref<64x8x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<64x2x128xbf16, #vmem> -> memref<64x1x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<64x1x128xi32, #vmem> -> memref<64x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = vector.load %1[%c0, %c0] : memref<64x128xi32, #vmem>, vector<64x128xi32>
    %3 = vector.shape_cast %2 : vector<64x128xi32> to vector<1x64x128xi32>
    %cst = arith.constant dense<16> : vector<1x64x128xi32>
    %4 = arith.shli %3, %cst : vector<1x64x128xi32>
    %cst_0 = arith.constant dense<-65536> : vector<1x64x128xi32>
    %5 = arith.andi %3, %cst_0 : vector<1x64x128xi32>
    %6 = tpu.concatenate %4, %5 in 0 : vector<1x64x128xi32>, vector<1x64x128xi32> -> vector<2x64x128xi32>
    %7 = tpu.bitcast %6 : vector<2x64x128xi32> -> vector<2x64x128xf32>
    %8 = arith.truncf %7 : vector<2x64x128xf32> to vector<2x64x128xbf16>
    %9 = vector.shape_cast %8 : vector<2x64x128xbf16> to vector<2x1x64x128xbf16>
    %10 = vector.broadcast %9 : vector<2x1x64x128xbf16> to vector<2x4x64x128xbf16>
    %11 = vector.shape_cast %10 : vector<2x4x64x128xbf16> to vector<8x64x128xbf16>
    %12 = tpu.bitcast %11 : vector<8x64x128xbf16> -> vector<8x64x128xi16>
    %13 = arith.extui %12 : vector<8x64x128xi16> to vector<8x64x128xi32>
    %14 = vector.extract_strided_slice %13 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %15 = vector.extract_strided_slice %13 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %16 = vector.extract_strided_slice %13 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %17 = vector.extract_strided_slice %13 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %18 = vector.extract_strided_slice %13 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %19 = vector.extract_strided_slice %13 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %20 = vector.extract_strided_slice %13 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %21 = vector.extract_strided_slice %13 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %cst_1 = arith.constant dense<16> : vector<1x64x128xi32>
    %22 = arith.shli %15, %cst_1 : vector<1x64x128xi32>
    %23 = arith.ori %14, %22 : vector<1x64x128xi32>
    %cst_2 = arith.constant dense<16> : vector<1x64x128xi32>
    %24 = arith.shli %17, %cst_2 : vector<1x64x128xi32>
    %25 = arith.ori %16, %24 : vector<1x64x128xi32>
    %cst_3 = arith.constant dense<16> : vector<1x64x128xi32>
    %26 = arith.shli %19, %cst_3 : vector<1x64x128xi32>
    %27 = arith.ori %18, %26 : vector<1x64x128xi32>
    %cst_4 = arith.constant dense<16> : vector<1x64x128xi32>
    %28 = arith.shli %21, %cst_4 : vector<1x64x128xi32>
    %29 = arith.ori %20, %28 : vector<1x64x128xi32>
    %30 = tpu.concatenate %23, %25, %27, %29 in 0 : vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32> -> vector<4x64x128xi32>
    %31 = vector.extract_strided_slice %30 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %32 = vector.extract_strided_slice %30 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %33 = vector.extract_strided_slice %30 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %34 = vector.extract_strided_slice %30 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %35 = vector.shape_cast %31 : vector<1x64x128xi32> to vector<64x128xi32>
    %36 = vector.shape_cast %32 : vector<1x64x128xi32> to vector<64x128xi32>
    %37 = vector.shape_cast %33 : vector<1x64x128xi32> to vector<64x128xi32>
    %38 = vector.shape_cast %34 : vector<1x64x128xi32> to vector<64x128xi32>
    %39 = tpu.concatenate %35, %36, %37, %38 in 1 : vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32> -> vector<64x512xi32>
    %40 = vector.extract_strided_slice %39 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %41 = tpu.memref_bitcast %arg1 : memref<64x8x128xbf16, #vmem> -> memref<64x4x128xi32, #vmem>
    %42 = tpu.memref_reshape %41 : memref<64x4x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    tpu.strided_store %42[%c0, %c0], %40 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %43 = vector.extract_strided_slice %39 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %c1 = arith.constant 1 : index
    tpu.strided_store %42[%c1, %c0], %43 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %44 = vector.extract_strided_slice %39 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %c2 = arith.constant 2 : index
    tpu.strided_store %42[%c2, %c0], %44 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %45 = vector.extract_strided_slice %39 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %c3 = arith.constant 3 : index
    tpu.strided_store %42[%c3, %c0], %45 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2x128xbf16, #vmem>, %arg1: memref<64x8x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0, %c0] : memref<64x2x128xbf16, #vmem>, vector<64x2x128xbf16>
    %1 = vector.shape_cast %0 : vector<64x2x128xbf16> to vector<64x256xbf16>
    %2 = vector.extract_strided_slice %1 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x256xbf16> to vector<64x128xbf16>
    %3 = vector.extract_strided_slice %1 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x256xbf16> to vector<64x128xbf16>
    %4 = vector.shape_cast %2 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %5 = vector.shape_cast %3 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %6 = tpu.concatenate %4, %5 in 0 : vector<1x64x128xbf16>, vector<1x64x128xbf16> -> vector<2x64x128xbf16>
    %7 = vector.shape_cast %6 : vector<2x64x128xbf16> to vector<2x1x64x128xbf16>
    %8 = vector.broadcast %7 : vector<2x1x64x128xbf16> to vector<2x4x64x128xbf16>
    %9 = vector.shape_cast %8 : vector<2x4x64x128xbf16> to vector<8x64x128xbf16>
    %10 = vector.extract_strided_slice %9 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %11 = vector.extract_strided_slice %9 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %12 = vector.extract_strided_slice %9 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %13 = vector.extract_strided_slice %9 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %14 = vector.extract_strided_slice %9 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %15 = vector.extract_strided_slice %9 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %16 = vector.extract_strided_slice %9 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %17 = vector.extract_strided_slice %9 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xbf16> to vector<1x64x128xbf16>
    %18 = vector.shape_cast %10 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %19 = vector.shape_cast %11 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %20 = vector.shape_cast %12 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %21 = vector.shape_cast %13 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %22 = vector.shape_cast %14 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %23 = vector.shape_cast %15 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %24 = vector.shape_cast %16 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %25 = vector.shape_cast %17 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %26 = tpu.concatenate %18, %19, %20, %21, %22, %23, %24, %25 in 1 : vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16> -> vector<64x1024xbf16>
    %27 = vector.shape_cast %26 : vector<64x1024xbf16> to vector<64x8x128xbf16>
    tpu.vector_store %arg1[%c0, %c0, %c0], %27 <strides = []> : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>, 
    return
  }
}
