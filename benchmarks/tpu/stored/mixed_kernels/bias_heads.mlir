// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<4x128xf32, #vmem>, %arg2: memref<128x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_2, %c0_3] : memref<4x128xf32, #vmem>, vector<4x128xf32>
    %2 = arith.extf %0 : vector<128x4x128xbf16> to vector<128x4x128xf32>
    %3 = vector.shape_cast %1 : vector<4x128xf32> to vector<1x4x128xf32>
    %4 = vector.broadcast %3 : vector<1x4x128xf32> to vector<128x4x128xf32>
    %5 = arith.addf %2, %4 : vector<128x4x128xf32>
    %6 = math.tanh %5 : vector<128x4x128xf32>
    %7 = arith.truncf %6 : vector<128x4x128xf32> to vector<128x4x128xbf16>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %8 = vector.load %arg2[%c0_4, %c0_5, %c0_6] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    tpu.vector_store %arg2[%c0_4, %c0_5, %c0_6], %7 <strides = []> : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<4x128xf32, #vmem>, %arg2: memref<128x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0] : memref<4x128xf32, #vmem>, vector<4x128xf32>
    %c0_1 = arith.constant 0 : index
    %1 = vector.load %arg0[%c0_1, %c0_1, %c0_1] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    %2 = vector.shape_cast %1 : vector<128x4x128xbf16> to vector<128x512xbf16>
    %3 = vector.extract_strided_slice %2 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %4 = vector.extract_strided_slice %2 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %5 = vector.extract_strided_slice %2 offsets = [0, 256], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %6 = vector.extract_strided_slice %2 offsets = [0, 384], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %7 = vector.shape_cast %3 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %8 = vector.shape_cast %4 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %9 = vector.shape_cast %5 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %10 = vector.shape_cast %6 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %11 = tpu.concatenate %7, %8, %9, %10 in 0 : vector<1x128x128xbf16>, vector<1x128x128xbf16>, vector<1x128x128xbf16>, vector<1x128x128xbf16> -> vector<4x128x128xbf16>
    %12 = arith.extf %11 : vector<4x128x128xbf16> to vector<4x128x128xf32>
    %13 = vector.shape_cast %0 : vector<4x128xf32> to vector<4x1x128xf32>
    %14 = vector.broadcast %13 : vector<4x1x128xf32> to vector<4x128x128xf32>
    %15 = arith.addf %12, %14 : vector<4x128x128xf32>
    %16 = math.tanh %15 : vector<4x128x128xf32>
    %17 = arith.truncf %16 : vector<4x128x128xf32> to vector<4x128x128xbf16>
    %18 = vector.extract_strided_slice %17 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %19 = vector.extract_strided_slice %17 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %20 = vector.extract_strided_slice %17 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %21 = vector.extract_strided_slice %17 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %22 = vector.shape_cast %18 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %23 = vector.shape_cast %19 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %24 = vector.shape_cast %20 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %25 = vector.shape_cast %21 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %26 = tpu.concatenate %22, %23, %24, %25 in 1 : vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16> -> vector<128x512xbf16>
    %27 = vector.shape_cast %26 : vector<128x512xbf16> to vector<128x4x128xbf16>
    tpu.vector_store %arg2[%c0_1, %c0_1, %c0_1], %27 <strides = []> : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>, 
    return
  }
}
// -----
// output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<4x128xf32, #vmem>, %arg2: memref<128x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0, %c0] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    %1 = vector.shape_cast %0 : vector<128x4x128xbf16> to vector<128x512xbf16>
    %2 = vector.extract_strided_slice %1 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %3 = vector.extract_strided_slice %1 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %4 = vector.extract_strided_slice %1 offsets = [0, 256], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %5 = vector.extract_strided_slice %1 offsets = [0, 384], sizes = [128, 128], strides = [1, 1] : vector<128x512xbf16> to vector<128x128xbf16>
    %6 = vector.shape_cast %2 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %7 = vector.shape_cast %3 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %8 = vector.shape_cast %4 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %9 = vector.shape_cast %5 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %10 = tpu.concatenate %6, %7, %8, %9 in 0 : vector<1x128x128xbf16>, vector<1x128x128xbf16>, vector<1x128x128xbf16>, vector<1x128x128xbf16> -> vector<4x128x128xbf16>
    %11 = arith.extf %10 : vector<4x128x128xbf16> to vector<4x128x128xf32>
    %12 = vector.load %arg1[%c0, %c0] : memref<4x128xf32, #vmem>, vector<4x128xf32>
    %13 = vector.shape_cast %12 : vector<4x128xf32> to vector<4x1x128xf32>
    %14 = vector.broadcast %13 : vector<4x1x128xf32> to vector<4x128x128xf32>
    %15 = arith.addf %11, %14 : vector<4x128x128xf32>
    %16 = math.tanh %15 : vector<4x128x128xf32>
    %17 = arith.truncf %16 : vector<4x128x128xf32> to vector<4x128x128xbf16>
    %18 = vector.extract_strided_slice %17 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %19 = vector.extract_strided_slice %17 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %20 = vector.extract_strided_slice %17 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %21 = vector.extract_strided_slice %17 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %22 = vector.shape_cast %18 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %23 = vector.shape_cast %19 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %24 = vector.shape_cast %20 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %25 = vector.shape_cast %21 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %26 = tpu.concatenate %22, %23, %24, %25 in 1 : vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16> -> vector<128x512xbf16>
    %27 = vector.shape_cast %26 : vector<128x512xbf16> to vector<128x4x128xbf16>
    tpu.vector_store %arg2[%c0, %c0, %c0], %27 <strides = []> : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>, 
    return
  }
}
