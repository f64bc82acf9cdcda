// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<128x4x128xbf16, #vmem>, %arg2: memref<128x4x128xbf16, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 2>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 128, 4, 128>}, {transform_indices = @transform_1, window_bounds = array<i64: 128, 4, 128>}]} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0, %c0_1] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    %1 = arith.extf %0 : vector<128x4x128xbf16> to vector<128x4x128xf32>
    %2 = arith.mulf %1, %1 : vector<128x4x128xf32>
    %cst = arith.constant dense<0.000000e+00> : vector<128x4xf32>
    %3 = vector.multi_reduction <add>, %2, %cst [2] : vector<128x4x128xf32> to vector<128x4xf32>
    %4 = vector.shape_cast %3 : vector<128x4xf32> to vector<128x4x1xf32>
    %cst_2 = arith.constant 1.280000e+02 : f32
    %5 = vector.broadcast %cst_2 : f32 to vector<128x4x1xf32>
    %6 = arith.divf %4, %5 : vector<128x4x1xf32>
    %cst_3 = arith.constant 9.99999997E-7 : f32
    %7 = vector.broadcast %cst_3 : f32 to vector<128x4x1xf32>
    %8 = arith.addf %6, %7 : vector<128x4x1xf32>
    %9 = math.rsqrt %8 : vector<128x4x1xf32>
    %10 = vector.broadcast %9 : vector<128x4x1xf32> to vector<128x4x128xf32>
    %11 = arith.mulf %1, %10 : vector<128x4x128xf32>
    %12 = arith.truncf %11 : vector<128x4x128xf32> to vector<128x4x128xbf16>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %13 = vector.load %arg2[%c0_4, %c0_5, %c0_6] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    tpu.vector_store %arg2[%c0_4, %c0_5, %c0_6], %12 <strides = []> : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<128x4x128xbf16, #vmem>, %arg2: memref<128x4x128xbf16, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 2>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 128, 4, 128>}, {transform_indices = @transform_1, window_bounds = array<i64: 128, 4, 128>}]} {
    %0 = tpu.memref_bitcast %arg1 : memref<128x4x128xbf16, #vmem> -> memref<128x2x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x2x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c0, %c0] <strides = [2, 1]> : memref<256x128xi32, #vmem>, vector<128x128xi32>
    %c1 = arith.constant 1 : index
    %3 = tpu.strided_load %1[%c1, %c0] <strides = [2, 1]> : memref<256x128xi32, #vmem>, vector<128x128xi32>
    %4 = tpu.concatenate %2, %3 in 1 : vector<128x128xi32>, vector<128x128xi32> -> vector<128x256xi32>
    %5 = vector.extract_strided_slice %4 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x256xi32> to vector<128x128xi32>
    %6 = vector.extract_strided_slice %4 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x256xi32> to vector<128x128xi32>
    %7 = vector.shape_cast %5 : vector<128x128xi32> to vector<1x128x128xi32>
    %8 = vector.shape_cast %6 : vector<128x128xi32> to vector<1x128x128xi32>
    %9 = tpu.concatenate %7, %8 in 0 : vector<1x128x128xi32>, vector<1x128x128xi32> -> vector<2x128x128xi32>
    %10 = vector.extract_strided_slice %9 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %11 = vector.extract_strided_slice %9 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %cst = arith.constant dense<16> : vector<1x128x128xi32>
    %12 = arith.shli %10, %cst : vector<1x128x128xi32>
    %cst_0 = arith.constant dense<-65536> : vector<1x128x128xi32>
    %13 = arith.andi %10, %cst_0 : vector<1x128x128xi32>
    %cst_1 = arith.constant dense<16> : vector<1x128x128xi32>
    %14 = arith.shli %11, %cst_1 : vector<1x128x128xi32>
    %cst_2 = arith.constant dense<-65536> : vector<1x128x128xi32>
    %15 = arith.andi %11, %cst_2 : vector<1x128x128xi32>
    %16 = tpu.concatenate %12, %13, %14, %15 in 0 : vector<1x128x128xi32>, vector<1x128x128xi32>, vector<1x128x128xi32>, vector<1x128x128xi32> -> vector<4x128x128xi32>
    %17 = tpu.bitcast %16 : vector<4x128x128xi32> -> vector<4x128x128xf32>
    %18 = arith.truncf %17 : vector<4x128x128xf32> to vector<4x128x128xbf16>
    %19 = arith.extf %18 : vector<4x128x128xbf16> to vector<4x128x128xf32>
    %20 = arith.mulf %19, %19 : vector<4x128x128xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : vector<4x128xf32>
    %21 = vector.multi_reduction <add>, %20, %cst_3 [2] : vector<4x128x128xf32> to vector<4x128xf32>
    %22 = vector.shape_cast %21 : vector<4x128xf32> to vector<4x128x1xf32>
    %23 = vector.extract_strided_slice %22 offsets = [0, 0, 0], sizes = [1, 128, 1], strides = [1, 1, 1] : vector<4x128x1xf32> to vector<1x128x1xf32>
    %24 = vector.extract_strided_slice %22 offsets = [1, 0, 0], sizes = [1, 128, 1], strides = [1, 1, 1] : vector<4x128x1xf32> to vector<1x128x1xf32>
    %25 = vector.extract_strided_slice %22 offsets = [2, 0, 0], sizes = [1, 128, 1], strides = [1, 1, 1] : vector<4x128x1xf32> to vector<1x128x1xf32>
    %26 = vector.extract_strided_slice %22 offsets = [3, 0, 0], sizes = [1, 128, 1], strides = [1, 1, 1] : vector<4x128x1xf32> to vector<1x128x1xf32>
    %27 = vector.shape_cast %23 : vector<1x128x1xf32> to vector<128x1xf32>
    %28 = vector.shape_cast %24 : vector<1x128x1xf32> to vector<128x1xf32>
    %29 = vector.shape_cast %25 : vector<1x128x1xf32> to vector<128x1xf32>
    %30 = vector.shape_cast %26 : vector<1x128x1xf32> to vector<128x1xf32>
    %31 = tpu.concatenate %27, %28, %29, %30 in 1 : vector<128x1xf32>, vector<128x1xf32>, vector<128x1xf32>, vector<128x1xf32> -> vector<128x4xf32>
    %cst_4 = arith.constant 1.280000e+02 : f32
    %cst_5 = arith.constant 9.99999997E-7 : f32
    %32 = vector.broadcast %cst_4 : f32 to vector<128x4xf32>
    %33 = arith.divf %31, %32 : vector<128x4xf32>
    %34 = vector.broadcast %cst_5 : f32 to vector<128x4xf32>
    %35 = arith.addf %33, %34 : vector<128x4xf32>
    %36 = math.rsqrt %35 : vector<128x4xf32>
    %37 = vector.extract_strided_slice %36 offsets = [0, 0], sizes = [128, 1], strides = [1, 1] : vector<128x4xf32> to vector<128x1xf32>
    %38 = vector.extract_strided_slice %36 offsets = [0, 1], sizes = [128, 1], strides = [1, 1] : vector<128x4xf32> to vector<128x1xf32>
    %39 = vector.extract_strided_slice %36 offsets = [0, 2], sizes = [128, 1], strides = [1, 1] : vector<128x4xf32> to vector<128x1xf32>
    %40 = vector.extract_strided_slice %36 offsets = [0, 3], sizes = [128, 1], strides = [1, 1] : vector<128x4xf32> to vector<128x1xf32>
    %41 = vector.shape_cast %37 : vector<128x1xf32> to vector<1x128x1xf32>
    %42 = vector.shape_cast %38 : vector<128x1xf32> to vector<1x128x1xf32>
    %43 = vector.shape_cast %39 : vector<128x1xf32> to vector<1x128x1xf32>
    %44 = vector.shape_cast %40 : vector<128x1xf32> to vector<1x128x1xf32>
    %45 = tpu.concatenate %41, %42, %43, %44 in 0 : vector<1x128x1xf32>, vector<1x128x1xf32>, vector<1x128x1xf32>, vector<1x128x1xf32> -> vector<4x128x1xf32>
    %46 = vector.broadcast %45 : vector<4x128x1xf32> to vector<4x128x128xf32>
    %47 = arith.mulf %19, %46 : vector<4x128x128xf32>
    %48 = arith.truncf %47 : vector<4x128x128xf32> to vector<4x128x128xbf16>
    %49 = vector.extract_strided_slice %48 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %50 = vector.extract_strided_slice %48 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %51 = vector.extract_strided_slice %48 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %52 = vector.extract_strided_slice %48 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %53 = vector.shape_cast %49 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %54 = vector.shape_cast %50 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %55 = vector.shape_cast %51 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %56 = vector.shape_cast %52 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %57 = tpu.concatenate %53, %54, %55, %56 in 1 : vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16> -> vector<128x512xbf16>
    %58 = vector.shape_cast %57 : vector<128x512xbf16> to vector<128x4x128xbf16>
    tpu.vector_store %arg2[%c0, %c0, %c0], %58 <strides = []> : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<128x4x128xbf16, #vmem>, %arg2: memref<128x4x128xbf16, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 2>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 128, 4, 128>}, {transform_indices = @transform_1, window_bounds = array<i64: 128, 4, 128>}]} {
    %cst = arith.constant 1.280000e+02 : f32
    %cst_0 = arith.constant 9.99999997E-7 : f32
    %c0 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0, %c0] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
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
    %12 = arith.mulf %11, %11 : vector<4x128x128xf32>
    %cst_1 = arith.constant dense<0.000000e+00> : vector<4x128xf32>
    %13 = vector.multi_reduction <add>, %12, %cst_1 [2] : vector<4x128x128xf32> to vector<4x128xf32>
    %14 = vector.shape_cast %13 : vector<4x128xf32> to vector<4x128x1xf32>
    %15 = vector.broadcast %cst : f32 to vector<4x128x1xf32>
    %16 = arith.divf %14, %15 : vector<4x128x1xf32>
    %17 = vector.broadcast %cst_0 : f32 to vector<4x128x1xf32>
    %18 = arith.addf %16, %17 : vector<4x128x1xf32>
    %19 = math.rsqrt %18 : vector<4x128x1xf32>
    %20 = vector.broadcast %19 : vector<4x128x1xf32> to vector<4x128x128xf32>
    %21 = arith.mulf %11, %20 : vector<4x128x128xf32>
    %22 = arith.truncf %21 : vector<4x128x128xf32> to vector<4x128x128xbf16>
    %23 = vector.extract_strided_slice %22 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %24 = vector.extract_strided_slice %22 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %25 = vector.extract_strided_slice %22 offsets = [2, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %26 = vector.extract_strided_slice %22 offsets = [3, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<4x128x128xbf16> to vector<1x128x128xbf16>
    %27 = vector.shape_cast %23 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %28 = vector.shape_cast %24 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %29 = vector.shape_cast %25 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %30 = vector.shape_cast %26 : vector<1x128x128xbf16> to vector<128x128xbf16>
    %31 = tpu.concatenate %27, %28, %29, %30 in 1 : vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xbf16> -> vector<128x512xbf16>
    %32 = vector.shape_cast %31 : vector<128x512xbf16> to vector<128x4x128xbf16>
    tpu.vector_store %arg2[%c0, %c0, %c0], %32 <strides = []> : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
}
