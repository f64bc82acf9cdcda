// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xf32, #vmem>, %arg1: memref<64x8xf32, #vmem>, %arg2: memref<64x1024xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xf32, #vmem>, vector<64x1024xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<64x8xf32, #vmem>, vector<64x8xf32>
    %2 = vector.shape_cast %0 : vector<64x1024xf32> to vector<64x8x128xf32>
    %3 = vector.shape_cast %1 : vector<64x8xf32> to vector<64x8x1xf32>
    %4 = vector.broadcast %3 : vector<64x8x1xf32> to vector<64x8x128xf32>
    %5 = arith.mulf %2, %4 : vector<64x8x128xf32>
    %6 = vector.shape_cast %5 : vector<64x8x128xf32> to vector<64x1024xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %7 = vector.load %arg2[%c0_3, %c0_4] : memref<64x1024xf32, #vmem>, vector<64x1024xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %6 <strides = []> : memref<64x1024xf32, #vmem>, vector<64x1024xf32>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xf32, #vmem>, %arg1: memref<64x8xf32, #vmem>, %arg2: memref<64x1024xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xf32, #vmem>, vector<64x1024xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<64x8xf32, #vmem>, vector<64x8xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.extract_strided_slice %1 offsets = [0, 0], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %3 = vector.extract_strided_slice %1 offsets = [0, 1], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %4 = vector.extract_strided_slice %1 offsets = [0, 2], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %5 = vector.extract_strided_slice %1 offsets = [0, 3], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %6 = vector.extract_strided_slice %1 offsets = [0, 4], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %7 = vector.extract_strided_slice %1 offsets = [0, 5], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %8 = vector.extract_strided_slice %1 offsets = [0, 6], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %9 = vector.extract_strided_slice %1 offsets = [0, 7], sizes = [64, 1], strides = [1, 1] : vector<64x8xf32> to vector<64x1xf32>
    %10 = vector.shape_cast %2 : vector<64x1xf32> to vector<1x64x1xf32>
    %11 = vector.shape_cast %3 : vector<64x1xf32> to vector<1x64x1xf32>
    %12 = vector.shape_cast %4 : vector<64x1xf32> to vector<1x64x1xf32>
    %13 = vector.shape_cast %5 : vector<64x1xf32> to vector<1x64x1xf32>
    %14 = vector.shape_cast %6 : vector<64x1xf32> to vector<1x64x1xf32>
    %15 = vector.shape_cast %7 : vector<64x1xf32> to vector<1x64x1xf32>
    %16 = vector.shape_cast %8 : vector<64x1xf32> to vector<1x64x1xf32>
    %17 = vector.shape_cast %9 : vector<64x1xf32> to vector<1x64x1xf32>
    %18 = tpu.concatenate %10, %11, %12, %13, %14, %15, %16, %17 in 0 : vector<1x64x1xf32>, vector<1x64x1xf32>, vector<1x64x1xf32>, vector<1x64x1xf32>, vector<1x64x1xf32>, vector<1x64x1xf32>, vector<1x64x1xf32>, vector<1x64x1xf32> -> vector<8x64x1xf32>
    %19 = vector.broadcast %18 : vector<8x64x1xf32> to vector<8x64x128xf32>
    %20 = vector.extract_strided_slice %19 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %21 = vector.extract_strided_slice %19 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %22 = vector.extract_strided_slice %19 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %23 = vector.extract_strided_slice %19 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %24 = vector.extract_strided_slice %19 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %25 = vector.extract_strided_slice %19 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %26 = vector.extract_strided_slice %19 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %27 = vector.extract_strided_slice %19 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %28 = vector.shape_cast %20 : vector<1x64x128xf32> to vector<64x128xf32>
    %29 = vector.shape_cast %21 : vector<1x64x128xf32> to vector<64x128xf32>
    %30 = vector.shape_cast %22 : vector<1x64x128xf32> to vector<64x128xf32>
    %31 = vector.shape_cast %23 : vector<1x64x128xf32> to vector<64x128xf32>
    %32 = vector.shape_cast %24 : vector<1x64x128xf32> to vector<64x128xf32>
    %33 = vector.shape_cast %25 : vector<1x64x128xf32> to vector<64x128xf32>
    %34 = vector.shape_cast %26 : vector<1x64x128xf32> to vector<64x128xf32>
    %35 = vector.shape_cast %27 : vector<1x64x128xf32> to vector<64x128xf32>
    %36 = tpu.concatenate %28, %29, %30, %31, %32, %33, %34, %35 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x1024xf32>
    %37 = arith.mulf %0, %36 : vector<64x1024xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %37 <strides = []> : memref<64x1024xf32, #vmem>, vector<64x1024xf32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xf32, #vmem>, %arg1: memref<64x8xf32, #vmem>, %arg2: memref<64x1024xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xf32, #vmem>, vector<64x1024xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<64x8xf32, #vmem>, vector<64x8xf32>
    %2 = vector.shape_cast %1 : vector<64x8xf32> to vector<64x8x1xf32>
    %3 = vector.broadcast %2 : vector<64x8x1xf32> to vector<64x8x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %4 = vector.shape_cast %3 : vector<64x8x128xf32> to vector<64x1024xf32>
    %5 = arith.mulf %0, %4 : vector<64x1024xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %5 <strides = []> : memref<64x1024xf32, #vmem>, vector<64x1024xf32>, 
    return
  }
}
