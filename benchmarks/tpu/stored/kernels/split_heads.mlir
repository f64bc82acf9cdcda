// input:v4 input:v5e input:v5p input:v6e input:v7x output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xbf16, #vmem>, %arg1: memref<64x8x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    %1 = vector.shape_cast %0 : vector<64x1024xbf16> to vector<64x8x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %2 = vector.load %arg1[%c0_1, %c0_2, %c0_3] : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>
    tpu.vector_store %arg1[%c0_1, %c0_2, %c0_3], %1 <strides = []> : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xbf16, #vmem>, %arg1: memref<64x8x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    %1 = vector.extract_strided_slice %0 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %2 = vector.extract_strided_slice %0 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %3 = vector.extract_strided_slice %0 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %4 = vector.extract_strided_slice %0 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %5 = vector.extract_strided_slice %0 offsets = [0, 512], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %6 = vector.extract_strided_slice %0 offsets = [0, 640], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %7 = vector.extract_strided_slice %0 offsets = [0, 768], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %8 = vector.extract_strided_slice %0 offsets = [0, 896], sizes = [64, 128], strides = [1, 1] : vector<64x1024xbf16> to vector<64x128xbf16>
    %9 = vector.shape_cast %1 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %10 = vector.shape_cast %2 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %11 = vector.shape_cast %3 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %12 = vector.shape_cast %4 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %13 = vector.shape_cast %5 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %14 = vector.shape_cast %6 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %15 = vector.shape_cast %7 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %16 = vector.shape_cast %8 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %17 = tpu.concatenate %9, %10, %11, %12, %13, %14, %15, %16 in 0 : vector<1x64x128xbf16>, vector<1x64x128xbf16>, vector<1x64x128xbf16>, vector<1x64x128xbf16>, vector<1x64x128xbf16>, vector<1x64x128xbf16>, vector<1x64x128xbf16>, vector<1x64x128xbf16> -> vector<8x64x128xbf16>
    %18 = tpu.bitcast %17 : vector<8x64x128xbf16> -> vector<8x64x128xi16>
    %19 = arith.extui %18 : vector<8x64x128xi16> to vector<8x64x128xi32>
    %20 = vector.extract_strided_slice %19 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %21 = vector.extract_strided_slice %19 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %22 = vector.extract_strided_slice %19 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %23 = vector.extract_strided_slice %19 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %24 = vector.extract_strided_slice %19 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %25 = vector.extract_strided_slice %19 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %26 = vector.extract_strided_slice %19 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %27 = vector.extract_strided_slice %19 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xi32> to vector<1x64x128xi32>
    %cst = arith.constant dense<16> : vector<1x64x128xi32>
    %28 = arith.shli %21, %cst : vector<1x64x128xi32>
    %29 = arith.ori %20, %28 : vector<1x64x128xi32>
    %cst_1 = arith.constant dense<16> : vector<1x64x128xi32>
    %30 = arith.shli %23, %cst_1 : vector<1x64x128xi32>
    %31 = arith.ori %22, %30 : vector<1x64x128xi32>
    %cst_2 = arith.constant dense<16> : vector<1x64x128xi32>
    %32 = arith.shli %25, %cst_2 : vector<1x64x128xi32>
    %33 = arith.ori %24, %32 : vector<1x64x128xi32>
    %cst_3 = arith.constant dense<16> : vector<1x64x128xi32>
    %34 = arith.shli %27, %cst_3 : vector<1x64x128xi32>
    %35 = arith.ori %26, %34 : vector<1x64x128xi32>
    %36 = tpu.concatenate %29, %31, %33, %35 in 0 : vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32> -> vector<4x64x128xi32>
    %37 = vector.extract_strided_slice %36 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %38 = vector.extract_strided_slice %36 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %39 = vector.extract_strided_slice %36 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %40 = vector.extract_strided_slice %36 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %41 = vector.shape_cast %37 : vector<1x64x128xi32> to vector<64x128xi32>
    %42 = vector.shape_cast %38 : vector<1x64x128xi32> to vector<64x128xi32>
    %43 = vector.shape_cast %39 : vector<1x64x128xi32> to vector<64x128xi32>
    %44 = vector.shape_cast %40 : vector<1x64x128xi32> to vector<64x128xi32>
    %45 = tpu.concatenate %41, %42, %43, %44 in 1 : vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32> -> vector<64x512xi32>
    %46 = vector.extract_strided_slice %45 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %47 = tpu.memref_bitcast %arg1 : memref<64x8x128xbf16, #vmem> -> memref<64x4x128xi32, #vmem>
    %48 = tpu.memref_reshape %47 : memref<64x4x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %c0_4 = arith.constant 0 : index
    tpu.strided_store %48[%c0_4, %c0_4], %46 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %49 = vector.extract_strided_slice %45 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %c1 = arith.constant 1 : index
    tpu.strided_store %48[%c1, %c0_4], %49 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %50 = vector.extract_strided_slice %45 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %c2 = arith.constant 2 : index
    tpu.strided_store %48[%c2, %c0_4], %50 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %51 = vector.extract_strided_slice %45 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %c3 = arith.constant 3 : index
    tpu.strided_store %48[%c3, %c0_4], %51 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    return
  }
}
