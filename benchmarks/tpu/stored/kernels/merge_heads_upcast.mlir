// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x8x128xbf16, #vmem>, %arg1: memref<64x1024xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>
    %1 = arith.extf %0 : vector<64x8x128xbf16> to vector<64x8x128xf32>
    %cst = arith.constant 2.000000e+00 : f32
    %2 = vector.broadcast %cst : f32 to vector<64x8x128xf32>
    %3 = arith.mulf %1, %2 : vector<64x8x128xf32>
    %4 = vector.shape_cast %3 : vector<64x8x128xf32> to vector<64x1024xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %5 = vector.load %arg1[%c0_2, %c0_3] : memref<64x1024xf32, #vmem>, vector<64x1024xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %4 <strides = []> : memref<64x1024xf32, #vmem>, vector<64x1024xf32>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x8x128xbf16, #vmem>, %arg1: memref<64x1024xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %cst = arith.constant 2.000000e+00 : f32
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<64x8x128xbf16, #vmem> -> memref<64x4x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<64x4x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c0_1, %c0_1] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c1 = arith.constant 1 : index
    %3 = tpu.strided_load %1[%c1, %c0_1] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c2 = arith.constant 2 : index
    %4 = tpu.strided_load %1[%c2, %c0_1] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c3 = arith.constant 3 : index
    %5 = tpu.strided_load %1[%c3, %c0_1] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %6 = tpu.concatenate %2, %3, %4, %5 in 1 : vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32> -> vector<64x512xi32>
    %7 = vector.extract_strided_slice %6 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %8 = vector.extract_strided_slice %6 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %9 = vector.extract_strided_slice %6 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %10 = vector.extract_strided_slice %6 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %11 = vector.shape_cast %7 : vector<64x128xi32> to vector<1x64x128xi32>
    %12 = vector.shape_cast %8 : vector<64x128xi32> to vector<1x64x128xi32>
    %13 = vector.shape_cast %9 : vector<64x128xi32> to vector<1x64x128xi32>
    %14 = vector.shape_cast %10 : vector<64x128xi32> to vector<1x64x128xi32>
    %15 = tpu.concatenate %11, %12, %13, %14 in 0 : vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32> -> vector<4x64x128xi32>
    %16 = vector.extract_strided_slice %15 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %17 = vector.extract_strided_slice %15 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %18 = vector.extract_strided_slice %15 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %19 = vector.extract_strided_slice %15 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xi32> to vector<1x64x128xi32>
    %cst_2 = arith.constant dense<16> : vector<1x64x128xi32>
    %20 = arith.shli %16, %cst_2 : vector<1x64x128xi32>
    %cst_3 = arith.constant dense<-65536> : vector<1x64x128xi32>
    %21 = arith.andi %16, %cst_3 : vector<1x64x128xi32>
    %cst_4 = arith.constant dense<16> : vector<1x64x128xi32>
    %22 = arith.shli %17, %cst_4 : vector<1x64x128xi32>
    %cst_5 = arith.constant dense<-65536> : vector<1x64x128xi32>
    %23 = arith.andi %17, %cst_5 : vector<1x64x128xi32>
    %cst_6 = arith.constant dense<16> : vector<1x64x128xi32>
    %24 = arith.shli %18, %cst_6 : vector<1x64x128xi32>
    %cst_7 = arith.constant dense<-65536> : vector<1x64x128xi32>
    %25 = arith.andi %18, %cst_7 : vector<1x64x128xi32>
    %cst_8 = arith.constant dense<16> : vector<1x64x128xi32>
    %26 = arith.shli %19, %cst_8 : vector<1x64x128xi32>
    %cst_9 = arith.constant dense<-65536> : vector<1x64x128xi32>
    %27 = arith.andi %19, %cst_9 : vector<1x64x128xi32>
    %28 = tpu.concatenate %20, %21, %22, %23, %24, %25, %26, %27 in 0 : vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32> -> vector<8x64x128xi32>
    %29 = tpu.bitcast %28 : vector<8x64x128xi32> -> vector<8x64x128xf32>
    %30 = arith.truncf %29 : vector<8x64x128xf32> to vector<8x64x128xbf16>
    %31 = arith.extf %30 : vector<8x64x128xbf16> to vector<8x64x128xf32>
    %32 = vector.broadcast %cst : f32 to vector<8x64x128xf32>
    %33 = arith.mulf %31, %32 : vector<8x64x128xf32>
    %34 = vector.extract_strided_slice %33 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %35 = vector.extract_strided_slice %33 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %36 = vector.extract_strided_slice %33 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %37 = vector.extract_strided_slice %33 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %38 = vector.extract_strided_slice %33 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %39 = vector.extract_strided_slice %33 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %40 = vector.extract_strided_slice %33 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %41 = vector.extract_strided_slice %33 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %42 = vector.shape_cast %34 : vector<1x64x128xf32> to vector<64x128xf32>
    %43 = vector.shape_cast %35 : vector<1x64x128xf32> to vector<64x128xf32>
    %44 = vector.shape_cast %36 : vector<1x64x128xf32> to vector<64x128xf32>
    %45 = vector.shape_cast %37 : vector<1x64x128xf32> to vector<64x128xf32>
    %46 = vector.shape_cast %38 : vector<1x64x128xf32> to vector<64x128xf32>
    %47 = vector.shape_cast %39 : vector<1x64x128xf32> to vector<64x128xf32>
    %48 = vector.shape_cast %40 : vector<1x64x128xf32> to vector<64x128xf32>
    %49 = vector.shape_cast %41 : vector<1x64x128xf32> to vector<64x128xf32>
    %50 = tpu.concatenate %42, %43, %44, %45, %46, %47, %48, %49 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x1024xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %50 <strides = []> : memref<64x1024xf32, #vmem>, vector<64x1024xf32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x8x128xbf16, #vmem>, %arg1: memref<64x1024xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %cst = arith.constant 2.000000e+00 : f32
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0_1, %c0_1, %c0_1] : memref<64x8x128xbf16, #vmem>, vector<64x8x128xbf16>
    %1 = vector.shape_cast %0 : vector<64x8x128xbf16> to vector<64x1024xbf16>
    %2 = arith.extf %1 : vector<64x1024xbf16> to vector<64x1024xf32>
    %3 = vector.broadcast %cst : f32 to vector<64x1024xf32>
    %4 = arith.mulf %2, %3 : vector<64x1024xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %4 <strides = []> : memref<64x1024xf32, #vmem>, vector<64x1024xf32>, 
    return
  }
}
