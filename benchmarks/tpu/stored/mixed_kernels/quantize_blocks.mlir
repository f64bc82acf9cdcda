// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x512xbf16, #vmem>, %arg1: memref<64x512xi8, #vmem>, %arg2: memref<64x4xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x512xbf16, #vmem>, vector<64x512xbf16>
    %1 = arith.extf %0 : vector<64x512xbf16> to vector<64x512xf32>
    %2 = vector.shape_cast %1 : vector<64x512xf32> to vector<64x4x128xf32>
    %3 = math.absf %2 : vector<64x4x128xf32>
    %cst = arith.constant dense<0xFF800000> : vector<64x4xf32>
    %4 = vector.multi_reduction <maximumf>, %3, %cst [2] : vector<64x4x128xf32> to vector<64x4xf32>
    %5 = vector.shape_cast %4 : vector<64x4xf32> to vector<64x4x1xf32>
    %cst_1 = arith.constant 1.270000e+02 : f32
    %6 = vector.broadcast %cst_1 : f32 to vector<64x4x1xf32>
    %7 = arith.divf %5, %6 : vector<64x4x1xf32>
    %8 = vector.broadcast %7 : vector<64x4x1xf32> to vector<64x4x128xf32>
    %9 = arith.divf %2, %8 : vector<64x4x128xf32>
    %10 = arith.fptosi %9 : vector<64x4x128xf32> to vector<64x4x128xi32>
    %11 = arith.trunci %10 : vector<64x4x128xi32> to vector<64x4x128xi8>
    %12 = vector.shape_cast %11 : vector<64x4x128xi8> to vector<64x512xi8>
    %13 = vector.shape_cast %7 : vector<64x4x1xf32> to vector<64x4xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %14 = vector.load %arg1[%c0_2, %c0_3] : memref<64x512xi8, #vmem>, vector<64x512xi8>
    tpu.vector_store %arg1[%c0_2, %c0_3], %12 <strides = []> : memref<64x512xi8, #vmem>, vector<64x512xi8>, 
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %15 = vector.load %arg2[%c0_4, %c0_5] : memref<64x4xf32, #vmem>, vector<64x4xf32>
    tpu.vector_store %arg2[%c0_4, %c0_5], %13 <strides = []> : memref<64x4xf32, #vmem>, vector<64x4xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x512xbf16, #vmem>, %arg1: memref<64x512xi8, #vmem>, %arg2: memref<64x4xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x512xbf16, #vmem>, vector<64x512xbf16>
    %1 = arith.extf %0 : vector<64x512xbf16> to vector<64x512xf32>
    %cst = arith.constant 1.270000e+02 : f32
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %2 = math.absf %1 : vector<64x512xf32>
    %3 = vector.extract_strided_slice %2 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %4 = vector.extract_strided_slice %2 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %5 = vector.extract_strided_slice %2 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %6 = vector.extract_strided_slice %2 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %7 = vector.shape_cast %3 : vector<64x128xf32> to vector<1x64x128xf32>
    %8 = vector.shape_cast %4 : vector<64x128xf32> to vector<1x64x128xf32>
    %9 = vector.shape_cast %5 : vector<64x128xf32> to vector<1x64x128xf32>
    %10 = vector.shape_cast %6 : vector<64x128xf32> to vector<1x64x128xf32>
    %11 = tpu.concatenate %7, %8, %9, %10 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<4x64x128xf32>
    %cst_3 = arith.constant dense<0xFF800000> : vector<4x64xf32>
    %12 = vector.multi_reduction <maximumf>, %11, %cst_3 [2] : vector<4x64x128xf32> to vector<4x64xf32>
    %13 = vector.shape_cast %12 : vector<4x64xf32> to vector<4x64x1xf32>
    %14 = vector.broadcast %cst : f32 to vector<4x64x1xf32>
    %15 = arith.divf %13, %14 : vector<4x64x1xf32>
    %16 = vector.broadcast %15 : vector<4x64x1xf32> to vector<4x64x128xf32>
    %17 = vector.extract_strided_slice %16 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %18 = vector.extract_strided_slice %16 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %19 = vector.extract_strided_slice %16 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %20 = vector.extract_strided_slice %16 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %21 = vector.shape_cast %17 : vector<1x64x128xf32> to vector<64x128xf32>
    %22 = vector.shape_cast %18 : vector<1x64x128xf32> to vector<64x128xf32>
    %23 = vector.shape_cast %19 : vector<1x64x128xf32> to vector<64x128xf32>
    %24 = vector.shape_cast %20 : vector<1x64x128xf32> to vector<64x128xf32>
    %25 = tpu.concatenate %21, %22, %23, %24 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x512xf32>
    %26 = arith.divf %1, %25 : vector<64x512xf32>
    %27 = arith.fptosi %26 : vector<64x512xf32> to vector<64x512xi32>
    %28 = arith.trunci %27 : vector<64x512xi32> to vector<64x512xi8>
    %29 = vector.extract_strided_slice %15 offsets = [0, 0, 0], sizes = [1, 64, 1], strides = [1, 1, 1] : vector<4x64x1xf32> to vector<1x64x1xf32>
    %30 = vector.extract_strided_slice %15 offsets = [1, 0, 0], sizes = [1, 64, 1], strides = [1, 1, 1] : vector<4x64x1xf32> to vector<1x64x1xf32>
    %31 = vector.extract_strided_slice %15 offsets = [2, 0, 0], sizes = [1, 64, 1], strides = [1, 1, 1] : vector<4x64x1xf32> to vector<1x64x1xf32>
    %32 = vector.extract_strided_slice %15 offsets = [3, 0, 0], sizes = [1, 64, 1], strides = [1, 1, 1] : vector<4x64x1xf32> to vector<1x64x1xf32>
    %33 = vector.shape_cast %29 : vector<1x64x1xf32> to vector<64x1xf32>
    %34 = vector.shape_cast %30 : vector<1x64x1xf32> to vector<64x1xf32>
    %35 = vector.shape_cast %31 : vector<1x64x1xf32> to vector<64x1xf32>
    %36 = vector.shape_cast %32 : vector<1x64x1xf32> to vector<64x1xf32>
    %37 = tpu.concatenate %33, %34, %35, %36 in 1 : vector<64x1xf32>, vector<64x1xf32>, vector<64x1xf32>, vector<64x1xf32> -> vector<64x4xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %28 <strides = []> : memref<64x512xi8, #vmem>, vector<64x512xi8>, 
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_4, %c0_5], %37 <strides = []> : memref<64x4xf32, #vmem>, vector<64x4xf32>, 
    return
  }
}
