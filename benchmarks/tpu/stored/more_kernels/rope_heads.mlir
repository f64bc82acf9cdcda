// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x512xbf16, #vmem>, %arg1: memref<64x128xf32, #vmem>, %arg2: memref<64x128xf32, #vmem>, %arg3: memref<64x512xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x512xbf16, #vmem>, vector<64x512xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<64x128xf32, #vmem>, vector<64x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.load %arg2[%c0_3, %c0_4] : memref<64x128xf32, #vmem>, vector<64x128xf32>
    %3 = arith.extf %0 : vector<64x512xbf16> to vector<64x512xf32>
    %4 = vector.shape_cast %3 : vector<64x512xf32> to vector<64x4x128xf32>
    %5 = vector.extract_strided_slice %4 offsets = [0, 0, 64], sizes = [64, 4, 64], strides = [1, 1, 1] : vector<64x4x128xf32> to vector<64x4x64xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %6 = vector.broadcast %cst : f32 to vector<64x4x64xf32>
    %7 = arith.subf %6, %5 : vector<64x4x64xf32>
    %8 = vector.extract_strided_slice %4 offsets = [0, 0, 0], sizes = [64, 4, 64], strides = [1, 1, 1] : vector<64x4x128xf32> to vector<64x4x64xf32>
    %9 = tpu.concatenate %7, %8 in 2 : vector<64x4x64xf32>, vector<64x4x64xf32> -> vector<64x4x128xf32>
    %10 = vector.shape_cast %1 : vector<64x128xf32> to vector<64x1x128xf32>
    %11 = vector.broadcast %10 : vector<64x1x128xf32> to vector<64x4x128xf32>
    %12 = arith.mulf %4, %11 : vector<64x4x128xf32>
    %13 = vector.shape_cast %2 : vector<64x128xf32> to vector<64x1x128xf32>
    %14 = vector.broadcast %13 : vector<64x1x128xf32> to vector<64x4x128xf32>
    %15 = arith.mulf %9, %14 : vector<64x4x128xf32>
    %16 = arith.addf %12, %15 : vector<64x4x128xf32>
    %17 = vector.shape_cast %16 : vector<64x4x128xf32> to vector<64x512xf32>
    %18 = arith.truncf %17 : vector<64x512xf32> to vector<64x512xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %19 = vector.load %arg3[%c0_5, %c0_6] : memref<64x512xbf16, #vmem>, vector<64x512xbf16>
    tpu.vector_store %arg3[%c0_5, %c0_6], %18 <strides = []> : memref<64x512xbf16, #vmem>, vector<64x512xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x512xbf16, #vmem>, %arg1: memref<64x128xf32, #vmem>, %arg2: memref<64x128xf32, #vmem>, %arg3: memref<64x512xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x512xbf16, #vmem>, vector<64x512xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<64x128xf32, #vmem>, vector<64x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.load %arg2[%c0_3, %c0_4] : memref<64x128xf32, #vmem>, vector<64x128xf32>
    %3 = arith.extf %0 : vector<64x512xbf16> to vector<64x512xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %4 = vector.extract_strided_slice %3 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %5 = vector.extract_strided_slice %3 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %6 = vector.extract_strided_slice %3 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %7 = vector.extract_strided_slice %3 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %8 = vector.shape_cast %4 : vector<64x128xf32> to vector<1x64x128xf32>
    %9 = vector.shape_cast %5 : vector<64x128xf32> to vector<1x64x128xf32>
    %10 = vector.shape_cast %6 : vector<64x128xf32> to vector<1x64x128xf32>
    %11 = vector.shape_cast %7 : vector<64x128xf32> to vector<1x64x128xf32>
    %12 = tpu.concatenate %8, %9, %10, %11 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<4x64x128xf32>
    %13 = vector.broadcast %1 : vector<64x128xf32> to vector<4x64x128xf32>
    %14 = arith.mulf %12, %13 : vector<4x64x128xf32>
    %15 = tpu.iota <dimensions = [2]> : vector<4x64x128xi32>
    %cst_5 = arith.constant dense<64> : vector<4x64x128xi32>
    %16 = arith.cmpi sge, %15, %cst_5 : vector<4x64x128xi32>
    %17 = vector.broadcast %cst : f32 to vector<4x64x128xf32>
    %18 = arith.subf %17, %12 : vector<4x64x128xf32>
    %19 = arith.select %16, %18, %12 : vector<4x64x128xi1>, vector<4x64x128xf32>
    %c64_i32 = arith.constant 64 : i32
    %20 = tpu.dynamic_rotate %19 by %c64_i32 dim 2 : vector<4x64x128xf32>, i32 -> vector<4x64x128xf32>
    %21 = vector.broadcast %2 : vector<64x128xf32> to vector<4x64x128xf32>
    %22 = arith.mulf %20, %21 : vector<4x64x128xf32>
    %23 = arith.addf %14, %22 : vector<4x64x128xf32>
    %24 = vector.extract_strided_slice %23 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %25 = vector.extract_strided_slice %23 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %26 = vector.extract_strided_slice %23 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %27 = vector.extract_strided_slice %23 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %28 = vector.shape_cast %24 : vector<1x64x128xf32> to vector<64x128xf32>
    %29 = vector.shape_cast %25 : vector<1x64x128xf32> to vector<64x128xf32>
    %30 = vector.shape_cast %26 : vector<1x64x128xf32> to vector<64x128xf32>
    %31 = vector.shape_cast %27 : vector<1x64x128xf32> to vector<64x128xf32>
    %32 = tpu.concatenate %28, %29, %30, %31 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x512xf32>
    %33 = arith.truncf %32 : vector<64x512xf32> to vector<64x512xbf16>
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    tpu.vector_store %arg3[%c0_6, %c0_7], %33 <strides = []> : memref<64x512xbf16, #vmem>, vector<64x512xbf16>, 
    return
  }
}
