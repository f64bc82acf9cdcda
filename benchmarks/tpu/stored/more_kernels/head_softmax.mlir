// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x512xf32, #vmem>, %arg1: memref<128x512xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x512xf32, #vmem>, vector<128x512xf32>
    %1 = vector.shape_cast %0 : vector<128x512xf32> to vector<128x4x128xf32>
    %cst = arith.constant dense<0xFF800000> : vector<128x4xf32>
    %2 = vector.multi_reduction <maximumf>, %1, %cst [2] : vector<128x4x128xf32> to vector<128x4xf32>
    %3 = vector.shape_cast %2 : vector<128x4xf32> to vector<128x4x1xf32>
    %4 = vector.broadcast %3 : vector<128x4x1xf32> to vector<128x4x128xf32>
    %5 = arith.subf %1, %4 : vector<128x4x128xf32>
    %6 = math.exp %5 : vector<128x4x128xf32>
    %cst_1 = arith.constant dense<0.000000e+00> : vector<128x4xf32>
    %7 = vector.multi_reduction <add>, %6, %cst_1 [2] : vector<128x4x128xf32> to vector<128x4xf32>
    %8 = vector.shape_cast %7 : vector<128x4xf32> to vector<128x4x1xf32>
    %9 = vector.broadcast %8 : vector<128x4x1xf32> to vector<128x4x128xf32>
    %10 = arith.divf %6, %9 : vector<128x4x128xf32>
    %11 = vector.shape_cast %10 : vector<128x4x128xf32> to vector<128x512xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %12 = vector.load %arg1[%c0_2, %c0_3] : memref<128x512xf32, #vmem>, vector<128x512xf32>
    tpu.vector_store %arg1[%c0_2, %c0_3], %11 <strides = []> : memref<128x512xf32, #vmem>, vector<128x512xf32>, 
    return
  }
}
// -----
// output:v4 output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x512xf32, #vmem>, %arg1: memref<128x512xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x512xf32, #vmem>, vector<128x512xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.extract_strided_slice %0 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %2 = vector.extract_strided_slice %0 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %3 = vector.extract_strided_slice %0 offsets = [0, 256], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %4 = vector.extract_strided_slice %0 offsets = [0, 384], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %5 = vector.shape_cast %1 : vector<128x128xf32> to vector<1x128x128xf32>
    %6 = vector.shape_cast %2 : vector<128x128xf32> to vector<1x128x128xf32>
    %7 = vector.shape_cast %3 : vector<128x128xf32> to vector<1x128x128xf32>
    %8 = vector.shape_cast %4 : vector<128x128xf32> to vector<1x128x128xf32>
    %9 = tpu.concatenate %5, %6, %7, %8 in 0 : vector<1x128x128xf32>, vector<1x128x128xf32>, vector<1x128x128xf32>, vector<1x128x128xf32> -> vector<4x128x128xf32>
    %cst = arith.constant dense<0xFF800000> : vector<4x128xf32>
    %10 = vector.multi_reduction <maximumf>, %9, %cst [2] : vector<4x128x128xf32> to vector<4x128xf32>
    %11 = vector.shape_cast %10 : vector<4x128xf32> to vector<4x128x1xf32>
    %12 = vector.broadcast %11 : vector<4x128x1xf32> to vector<4x128x128xf32>
    %13 = vector.extract_strided_slice %12 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %14 = vector.extract_strided_slice %12 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %15 = vector.extract_strided_slice %12 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %16 = vector.extract_strided_slice %12 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %17 = vector.shape_cast %13 : vector<1x128x128xf32> to vector<128x128xf32>
    %18 = vector.shape_cast %14 : vector<1x128x128xf32> to vector<128x128xf32>
    %19 = vector.shape_cast %15 : vector<1x128x128xf32> to vector<128x128xf32>
    %20 = vector.shape_cast %16 : vector<1x128x128xf32> to vector<128x128xf32>
    %21 = tpu.concatenate %17, %18, %19, %20 in 1 : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32> -> vector<128x512xf32>
    %22 = arith.subf %0, %21 : vector<128x512xf32>
    %23 = math.exp %22 : vector<128x512xf32>
    %24 = vector.extract_strided_slice %23 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %25 = vector.extract_strided_slice %23 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %26 = vector.extract_strided_slice %23 offsets = [0, 256], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %27 = vector.extract_strided_slice %23 offsets = [0, 384], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %28 = vector.shape_cast %24 : vector<128x128xf32> to vector<1x128x128xf32>
    %29 = vector.shape_cast %25 : vector<128x128xf32> to vector<1x128x128xf32>
    %30 = vector.shape_cast %26 : vector<128x128xf32> to vector<1x128x128xf32>
    %31 = vector.shape_cast %27 : vector<128x128xf32> to vector<1x128x128xf32>
    %32 = tpu.concatenate %28, %29, %30, %31 in 0 : vector<1x128x128xf32>, vector<1x128x128xf32>, vector<1x128x128xf32>, vector<1x128x128xf32> -> vector<4x128x128xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<4x128xf32>
    %33 = vector.multi_reduction <add>, %32, %cst_3 [2] : vector<4x128x128xf32> to vector<4x128xf32>
    %34 = vector.shape_cast %33 : vector<4x128xf32> to vector<4x128x1xf32>
    %35 = vector.broadcast %34 : vector<4x128x1xf32> to vector<4x128x128xf32>
    %36 = vector.extract_strided_slice %35 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %37 = vector.extract_strided_slice %35 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %38 = vector.extract_strided_slice %35 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %39 = vector.extract_strided_slice %35 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %40 = vector.shape_cast %36 : vector<1x128x128xf32> to vector<128x128xf32>
    %41 = vector.shape_cast %37 : vector<1x128x128xf32> to vector<128x128xf32>
    %42 = vector.shape_cast %38 : vector<1x128x128xf32> to vector<128x128xf32>
    %43 = vector.shape_cast %39 : vector<1x128x128xf32> to vector<128x128xf32>
    %44 = tpu.concatenate %40, %41, %42, %43 in 1 : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32> -> vector<128x512xf32>
    %45 = arith.divf %23, %44 : vector<128x512xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %45 <strides = []> : memref<128x512xf32, #vmem>, vector<128x512xf32>, 
    return
  }
}
// -----
// output:v5e output:v5p
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x512xf32, #vmem>, %arg1: memref<128x512xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x512xf32, #vmem>, vector<128x512xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.extract_strided_slice %0 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %2 = vector.extract_strided_slice %0 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %3 = vector.extract_strided_slice %0 offsets = [0, 256], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %4 = vector.extract_strided_slice %0 offsets = [0, 384], sizes = [128, 128], strides = [1, 1] : vector<128x512xf32> to vector<128x128xf32>
    %5 = vector.shape_cast %1 : vector<128x128xf32> to vector<1x128x128xf32>
    %6 = vector.shape_cast %2 : vector<128x128xf32> to vector<1x128x128xf32>
    %7 = vector.shape_cast %3 : vector<128x128xf32> to vector<1x128x128xf32>
    %8 = vector.shape_cast %4 : vector<128x128xf32> to vector<1x128x128xf32>
    %9 = tpu.concatenate %5, %6, %7, %8 in 0 : vector<1x128x128xf32>, vector<1x128x128xf32>, vector<1x128x128xf32>, vector<1x128x128xf32> -> vector<4x128x128xf32>
    %cst = arith.constant dense<0xFF800000> : vector<4x128xf32>
    %10 = vector.multi_reduction <maximumf>, %9, %cst [2] : vector<4x128x128xf32> to vector<4x128xf32>
    %11 = vector.shape_cast %10 : vector<4x128xf32> to vector<4x128x1xf32>
    %12 = vector.broadcast %11 : vector<4x128x1xf32> to vector<4x128x128xf32>
    %13 = arith.subf %9, %12 : vector<4x128x128xf32>
    %14 = math.exp %13 : vector<4x128x128xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<4x128xf32>
    %15 = vector.multi_reduction <add>, %14, %cst_3 [2] : vector<4x128x128xf32> to vector<4x128xf32>
    %16 = vector.shape_cast %15 : vector<4x128xf32> to vector<4x128x1xf32>
    %17 = vector.broadcast %16 : vector<4x128x1xf32> to vector<4x128x128xf32>
    %18 = arith.divf %14, %17 : vector<4x128x128xf32>
    %19 = vector.extract_strided_slice %18 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %20 = vector.extract_strided_slice %18 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %21 = vector.extract_strided_slice %18 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %22 = vector.extract_strided_slice %18 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xf32> to vector<1x128x128xf32>
    %23 = vector.shape_cast %19 : vector<1x128x128xf32> to vector<128x128xf32>
    %24 = vector.shape_cast %20 : vector<1x128x128xf32> to vector<128x128xf32>
    %25 = vector.shape_cast %21 : vector<1x128x128xf32> to vector<128x128xf32>
    %26 = vector.shape_cast %22 : vector<1x128x128xf32> to vector<128x128xf32>
    %27 = tpu.concatenate %23, %24, %25, %26 in 1 : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32> -> vector<128x512xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %27 <strides = []> : memref<128x512xf32, #vmem>, vector<128x512xf32>, 
    return
  }
}
