// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x768xf32, #vmem>, %arg1: memref<6x128xf32, #vmem>, %arg2: memref<64x768xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x768xf32, #vmem>, vector<64x768xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<6x128xf32, #vmem>, vector<6x128xf32>
    %2 = vector.shape_cast %0 : vector<64x768xf32> to vector<64x6x128xf32>
    %3 = vector.shape_cast %1 : vector<6x128xf32> to vector<1x6x128xf32>
    %4 = vector.broadcast %3 : vector<1x6x128xf32> to vector<64x6x128xf32>
    %5 = arith.mulf %2, %4 : vector<64x6x128xf32>
    %6 = vector.shape_cast %5 : vector<64x6x128xf32> to vector<64x768xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %7 = vector.load %arg2[%c0_3, %c0_4] : memref<64x768xf32, #vmem>, vector<64x768xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %6 <strides = []> : memref<64x768xf32, #vmem>, vector<64x768xf32>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x768xf32, #vmem>, %arg1: memref<6x128xf32, #vmem>, %arg2: memref<64x768xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x768xf32, #vmem>, vector<64x768xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_3, %c0_3] : memref<6x128xf32, #vmem>, vector<6x128xf32>
    %2 = vector.shape_cast %1 : vector<6x128xf32> to vector<1x6x128xf32>
    %3 = vector.shape_cast %2 : vector<1x6x128xf32> to vector<6x1x128xf32>
    %4 = vector.extract_strided_slice %3 offsets = [0, 0, 0], sizes = [1, 1, 128], strides = [1, 1, 1] : vector<6x1x128xf32> to vector<1x1x128xf32>
    %5 = vector.extract_strided_slice %3 offsets = [1, 0, 0], sizes = [1, 1, 128], strides = [1, 1, 1] : vector<6x1x128xf32> to vector<1x1x128xf32>
    %6 = vector.extract_strided_slice %3 offsets = [2, 0, 0], sizes = [1, 1, 128], strides = [1, 1, 1] : vector<6x1x128xf32> to vector<1x1x128xf32>
    %7 = vector.extract_strided_slice %3 offsets = [3, 0, 0], sizes = [1, 1, 128], strides = [1, 1, 1] : vector<6x1x128xf32> to vector<1x1x128xf32>
    %8 = vector.extract_strided_slice %3 offsets = [4, 0, 0], sizes = [1, 1, 128], strides = [1, 1, 1] : vector<6x1x128xf32> to vector<1x1x128xf32>
    %9 = vector.extract_strided_slice %3 offsets = [5, 0, 0], sizes = [1, 1, 128], strides = [1, 1, 1] : vector<6x1x128xf32> to vector<1x1x128xf32>
    %10 = vector.shape_cast %4 : vector<1x1x128xf32> to vector<1x128xf32>
    %11 = vector.shape_cast %5 : vector<1x1x128xf32> to vector<1x128xf32>
    %12 = vector.shape_cast %6 : vector<1x1x128xf32> to vector<1x128xf32>
    %13 = vector.shape_cast %7 : vector<1x1x128xf32> to vector<1x128xf32>
    %14 = vector.shape_cast %8 : vector<1x1x128xf32> to vector<1x128xf32>
    %15 = vector.shape_cast %9 : vector<1x1x128xf32> to vector<1x128xf32>
    %16 = tpu.concatenate %10, %11, %12, %13, %14, %15 in 1 : vector<1x128xf32>, vector<1x128xf32>, vector<1x128xf32>, vector<1x128xf32>, vector<1x128xf32>, vector<1x128xf32> -> vector<1x768xf32>
    %17 = vector.broadcast %16 : vector<1x768xf32> to vector<64x768xf32>
    %18 = arith.mulf %0, %17 : vector<64x768xf32>
    tpu.vector_store %arg2[%c0_1, %c0_2], %18 <strides = []> : memref<64x768xf32, #vmem>, vector<64x768xf32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x768xf32, #vmem>, %arg1: memref<6x128xf32, #vmem>, %arg2: memref<64x768xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x768xf32, #vmem>, vector<64x768xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_3, %c0_3] : memref<6x128xf32, #vmem>, vector<6x128xf32>
    %2 = vector.shape_cast %1 : vector<6x128xf32> to vector<1x6x128xf32>
    %3 = vector.shape_cast %2 : vector<1x6x128xf32> to vector<6x1x128xf32>
    %4 = vector.broadcast %3 : vector<6x1x128xf32> to vector<6x64x128xf32>
    %5 = vector.extract_strided_slice %4 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<6x64x128xf32> to vector<1x64x128xf32>
    %6 = vector.extract_strided_slice %4 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<6x64x128xf32> to vector<1x64x128xf32>
    %7 = vector.extract_strided_slice %4 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<6x64x128xf32> to vector<1x64x128xf32>
    %8 = vector.extract_strided_slice %4 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<6x64x128xf32> to vector<1x64x128xf32>
    %9 = vector.extract_strided_slice %4 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<6x64x128xf32> to vector<1x64x128xf32>
    %10 = vector.extract_strided_slice %4 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<6x64x128xf32> to vector<1x64x128xf32>
    %11 = vector.shape_cast %5 : vector<1x64x128xf32> to vector<64x128xf32>
    %12 = vector.shape_cast %6 : vector<1x64x128xf32> to vector<64x128xf32>
    %13 = vector.shape_cast %7 : vector<1x64x128xf32> to vector<64x128xf32>
    %14 = vector.shape_cast %8 : vector<1x64x128xf32> to vector<64x128xf32>
    %15 = vector.shape_cast %9 : vector<1x64x128xf32> to vector<64x128xf32>
    %16 = vector.shape_cast %10 : vector<1x64x128xf32> to vector<64x128xf32>
    %17 = tpu.concatenate %11, %12, %13, %14, %15, %16 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x768xf32>
    %18 = arith.mulf %0, %17 : vector<64x768xf32>
    tpu.vector_store %arg2[%c0_1, %c0_2], %18 <strides = []> : memref<64x768xf32, #vmem>, vector<64x768xf32>, 
    return
  }
}
