// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xbf16, #vmem>, %arg1: memref<1x128xf32, #vmem>, %arg2: memref<64x1024xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<1x128xf32, #vmem>, vector<1x128xf32>
    %2 = arith.extf %0 : vector<64x1024xbf16> to vector<64x1024xf32>
    %3 = vector.shape_cast %2 : vector<64x1024xf32> to vector<64x8x128xf32>
    %4 = arith.mulf %3, %3 : vector<64x8x128xf32>
    %cst = arith.constant dense<0.000000e+00> : vector<64x8xf32>
    %5 = vector.multi_reduction <add>, %4, %cst [2] : vector<64x8x128xf32> to vector<64x8xf32>
    %6 = vector.shape_cast %5 : vector<64x8xf32> to vector<64x8x1xf32>
    %cst_3 = arith.constant 1.280000e+02 : f32
    %7 = vector.broadcast %cst_3 : f32 to vector<64x8x1xf32>
    %8 = arith.divf %6, %7 : vector<64x8x1xf32>
    %cst_4 = arith.constant 9.99999997E-7 : f32
    %9 = vector.broadcast %cst_4 : f32 to vector<64x8x1xf32>
    %10 = arith.addf %8, %9 : vector<64x8x1xf32>
    %11 = math.rsqrt %10 : vector<64x8x1xf32>
    %12 = vector.broadcast %11 : vector<64x8x1xf32> to vector<64x8x128xf32>
    %13 = arith.mulf %3, %12 : vector<64x8x128xf32>
    %14 = vector.shape_cast %1 : vector<1x128xf32> to vector<1x1x128xf32>
    %15 = vector.broadcast %14 : vector<1x1x128xf32> to vector<64x8x128xf32>
    %16 = arith.mulf %13, %15 : vector<64x8x128xf32>
    %17 = vector.shape_cast %16 : vector<64x8x128xf32> to vector<64x1024xf32>
    %18 = arith.truncf %17 : vector<64x1024xf32> to vector<64x1024xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %19 = vector.load %arg2[%c0_5, %c0_6] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    tpu.vector_store %arg2[%c0_5, %c0_6], %18 <strides = []> : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xbf16, #vmem>, %arg1: memref<1x128xf32, #vmem>, %arg2: memref<64x1024xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    %1 = arith.extf %0 : vector<64x1024xbf16> to vector<64x1024xf32>
    %cst = arith.constant 1.280000e+02 : f32
    %cst_1 = arith.constant 9.99999997E-7 : f32
    %c0_2 = arith.constant 0 : index
    %2 = vector.load %arg1[%c0_2, %c0_2] : memref<1x128xf32, #vmem>, vector<1x128xf32>
    %3 = vector.shape_cast %2 : vector<1x128xf32> to vector<1x1x128xf32>
    %4 = arith.mulf %1, %1 : vector<64x1024xf32>
    %5 = vector.extract_strided_slice %4 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %6 = vector.extract_strided_slice %4 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %7 = vector.extract_strided_slice %4 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %8 = vector.extract_strided_slice %4 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %9 = vector.extract_strided_slice %4 offsets = [0, 512], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %10 = vector.extract_strided_slice %4 offsets = [0, 640], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %11 = vector.extract_strided_slice %4 offsets = [0, 768], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %12 = vector.extract_strided_slice %4 offsets = [0, 896], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %13 = vector.shape_cast %5 : vector<64x128xf32> to vector<1x64x128xf32>
    %14 = vector.shape_cast %6 : vector<64x128xf32> to vector<1x64x128xf32>
    %15 = vector.shape_cast %7 : vector<64x128xf32> to vector<1x64x128xf32>
    %16 = vector.shape_cast %8 : vector<64x128xf32> to vector<1x64x128xf32>
    %17 = vector.shape_cast %9 : vector<64x128xf32> to vector<1x64x128xf32>
    %18 = vector.shape_cast %10 : vector<64x128xf32> to vector<1x64x128xf32>
    %19 = vector.shape_cast %11 : vector<64x128xf32> to vector<1x64x128xf32>
    %20 = vector.shape_cast %12 : vector<64x128xf32> to vector<1x64x128xf32>
    %21 = tpu.concatenate %13, %14, %15, %16, %17, %18, %19, %20 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<8x64x128xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<8x64xf32>
    %22 = vector.multi_reduction <add>, %21, %cst_3 [2] : vector<8x64x128xf32> to vector<8x64xf32>
    %23 = vector.shape_cast %22 : vector<8x64xf32> to vector<8x64x1xf32>
    %24 = vector.broadcast %cst : f32 to vector<8x64x1xf32>
    %25 = arith.divf %23, %24 : vector<8x64x1xf32>
    %26 = vector.broadcast %cst_1 : f32 to vector<8x64x1xf32>
    %27 = arith.addf %25, %26 : vector<8x64x1xf32>
    %28 = vector.broadcast %27 : vector<8x64x1xf32> to vector<8x64x128xf32>
    %29 = math.rsqrt %28 : vector<8x64x128xf32>
    %30 = vector.extract_strided_slice %29 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %31 = vector.extract_strided_slice %29 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %32 = vector.extract_strided_slice %29 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %33 = vector.extract_strided_slice %29 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %34 = vector.extract_strided_slice %29 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %35 = vector.extract_strided_slice %29 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %36 = vector.extract_strided_slice %29 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %37 = vector.extract_strided_slice %29 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %38 = vector.shape_cast %30 : vector<1x64x128xf32> to vector<64x128xf32>
    %39 = vector.shape_cast %31 : vector<1x64x128xf32> to vector<64x128xf32>
    %40 = vector.shape_cast %32 : vector<1x64x128xf32> to vector<64x128xf32>
    %41 = vector.shape_cast %33 : vector<1x64x128xf32> to vector<64x128xf32>
    %42 = vector.shape_cast %34 : vector<1x64x128xf32> to vector<64x128xf32>
    %43 = vector.shape_cast %35 : vector<1x64x128xf32> to vector<64x128xf32>
    %44 = vector.shape_cast %36 : vector<1x64x128xf32> to vector<64x128xf32>
    %45 = vector.shape_cast %37 : vector<1x64x128xf32> to vector<64x128xf32>
    %46 = tpu.concatenate %38, %39, %40, %41, %42, %43, %44, %45 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x1024xf32>
    %47 = arith.mulf %1, %46 : vector<64x1024xf32>
    %48 = vector.broadcast %3 : vector<1x1x128xf32> to vector<8x64x128xf32>
    %49 = vector.extract_strided_slice %48 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %50 = vector.extract_strided_slice %48 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %51 = vector.extract_strided_slice %48 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %52 = vector.extract_strided_slice %48 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %53 = vector.extract_strided_slice %48 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %54 = vector.extract_strided_slice %48 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %55 = vector.extract_strided_slice %48 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %56 = vector.extract_strided_slice %48 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %57 = vector.shape_cast %49 : vector<1x64x128xf32> to vector<64x128xf32>
    %58 = vector.shape_cast %50 : vector<1x64x128xf32> to vector<64x128xf32>
    %59 = vector.shape_cast %51 : vector<1x64x128xf32> to vector<64x128xf32>
    %60 = vector.shape_cast %52 : vector<1x64x128xf32> to vector<64x128xf32>
    %61 = vector.shape_cast %53 : vector<1x64x128xf32> to vector<64x128xf32>
    %62 = vector.shape_cast %54 : vector<1x64x128xf32> to vector<64x128xf32>
    %63 = vector.shape_cast %55 : vector<1x64x128xf32> to vector<64x128xf32>
    %64 = vector.shape_cast %56 : vector<1x64x128xf32> to vector<64x128xf32>
    %65 = tpu.concatenate %57, %58, %59, %60, %61, %62, %63, %64 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x1024xf32>
    %66 = arith.mulf %47, %65 : vector<64x1024xf32>
    %67 = arith.truncf %66 : vector<64x1024xf32> to vector<64x1024xbf16>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_4, %c0_5], %67 <strides = []> : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x1024xbf16, #vmem>, %arg1: memref<1x128xf32, #vmem>, %arg2: memref<64x1024xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    %1 = arith.extf %0 : vector<64x1024xbf16> to vector<64x1024xf32>
    %cst = arith.constant 1.280000e+02 : f32
    %cst_1 = arith.constant 9.99999997E-7 : f32
    %c0_2 = arith.constant 0 : index
    %2 = vector.load %arg1[%c0_2, %c0_2] : memref<1x128xf32, #vmem>, vector<1x128xf32>
    %3 = vector.shape_cast %2 : vector<1x128xf32> to vector<1x1x128xf32>
    %4 = vector.extract_strided_slice %1 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %5 = vector.extract_strided_slice %1 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %6 = vector.extract_strided_slice %1 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %7 = vector.extract_strided_slice %1 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %8 = vector.extract_strided_slice %1 offsets = [0, 512], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %9 = vector.extract_strided_slice %1 offsets = [0, 640], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %10 = vector.extract_strided_slice %1 offsets = [0, 768], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %11 = vector.extract_strided_slice %1 offsets = [0, 896], sizes = [64, 128], strides = [1, 1] : vector<64x1024xf32> to vector<64x128xf32>
    %12 = vector.shape_cast %4 : vector<64x128xf32> to vector<1x64x128xf32>
    %13 = vector.shape_cast %5 : vector<64x128xf32> to vector<1x64x128xf32>
    %14 = vector.shape_cast %6 : vector<64x128xf32> to vector<1x64x128xf32>
    %15 = vector.shape_cast %7 : vector<64x128xf32> to vector<1x64x128xf32>
    %16 = vector.shape_cast %8 : vector<64x128xf32> to vector<1x64x128xf32>
    %17 = vector.shape_cast %9 : vector<64x128xf32> to vector<1x64x128xf32>
    %18 = vector.shape_cast %10 : vector<64x128xf32> to vector<1x64x128xf32>
    %19 = vector.shape_cast %11 : vector<64x128xf32> to vector<1x64x128xf32>
    %20 = tpu.concatenate %12, %13, %14, %15, %16, %17, %18, %19 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<8x64x128xf32>
    %21 = arith.mulf %20, %20 : vector<8x64x128xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<8x64xf32>
    %22 = vector.multi_reduction <add>, %21, %cst_3 [2] : vector<8x64x128xf32> to vector<8x64xf32>
    %23 = vector.shape_cast %22 : vector<8x64xf32> to vector<8x64x1xf32>
    %24 = vector.broadcast %cst : f32 to vector<8x64x1xf32>
    %25 = arith.divf %23, %24 : vector<8x64x1xf32>
    %26 = vector.broadcast %cst_1 : f32 to vector<8x64x1xf32>
    %27 = arith.addf %25, %26 : vector<8x64x1xf32>
    %28 = math.rsqrt %27 : vector<8x64x1xf32>
    %29 = vector.broadcast %28 : vector<8x64x1xf32> to vector<8x64x128xf32>
    %30 = arith.mulf %20, %29 : vector<8x64x128xf32>
    %31 = vector.broadcast %3 : vector<1x1x128xf32> to vector<8x64x128xf32>
    %32 = arith.mulf %30, %31 : vector<8x64x128xf32>
    %33 = vector.extract_strided_slice %32 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %34 = vector.extract_strided_slice %32 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %35 = vector.extract_strided_slice %32 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %36 = vector.extract_strided_slice %32 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %37 = vector.extract_strided_slice %32 offsets = [4, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %38 = vector.extract_strided_slice %32 offsets = [5, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %39 = vector.extract_strided_slice %32 offsets = [6, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %40 = vector.extract_strided_slice %32 offsets = [7, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<8x64x128xf32> to vector<1x64x128xf32>
    %41 = vector.shape_cast %33 : vector<1x64x128xf32> to vector<64x128xf32>
    %42 = vector.shape_cast %34 : vector<1x64x128xf32> to vector<64x128xf32>
    %43 = vector.shape_cast %35 : vector<1x64x128xf32> to vector<64x128xf32>
    %44 = vector.shape_cast %36 : vector<1x64x128xf32> to vector<64x128xf32>
    %45 = vector.shape_cast %37 : vector<1x64x128xf32> to vector<64x128xf32>
    %46 = vector.shape_cast %38 : vector<1x64x128xf32> to vector<64x128xf32>
    %47 = vector.shape_cast %39 : vector<1x64x128xf32> to vector<64x128xf32>
    %48 = vector.shape_cast %40 : vector<1x64x128xf32> to vector<64x128xf32>
    %49 = tpu.concatenate %41, %42, %43, %44, %45, %46, %47, %48 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x1024xf32>
    %50 = arith.truncf %49 : vector<64x1024xf32> to vector<64x1024xbf16>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_4, %c0_5], %50 <strides = []> : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>, 
    return
  }
}
