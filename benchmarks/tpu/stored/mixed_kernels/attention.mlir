// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x4x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>, %arg3: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %2 = vector.load %arg2[%c0_5, %c0_6, %c0_7] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    %3 = vector.extract_strided_slice %0 offsets = [0, 0, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x4x128xbf16> to vector<64x1x128xbf16>
    %4 = vector.shape_cast %3 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %5 = vector.extract_strided_slice %1 offsets = [0, 0, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %6 = vector.shape_cast %5 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %7 = tpu.transpose %6, [1, 0] : vector<128x128xbf16> -> vector<128x128xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %8 = tpu.matmul %4, %7, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_8 = arith.constant 0.0879999995 : f32
    %9 = vector.broadcast %cst_8 : f32 to vector<64x128xf32>
    %10 = arith.mulf %8, %9 : vector<64x128xf32>
    %cst_9 = arith.constant dense<0xFF800000> : vector<64xf32>
    %11 = vector.multi_reduction <maximumf>, %10, %cst_9 [1] : vector<64x128xf32> to vector<64xf32>
    %12 = vector.shape_cast %11 : vector<64xf32> to vector<64x1xf32>
    %13 = vector.broadcast %12 : vector<64x1xf32> to vector<64x128xf32>
    %14 = arith.subf %10, %13 : vector<64x128xf32>
    %15 = math.exp %14 : vector<64x128xf32>
    %cst_10 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %16 = vector.multi_reduction <add>, %15, %cst_10 [1] : vector<64x128xf32> to vector<64xf32>
    %17 = vector.shape_cast %16 : vector<64xf32> to vector<64x1xf32>
    %18 = vector.broadcast %17 : vector<64x1xf32> to vector<64x128xf32>
    %19 = arith.divf %15, %18 : vector<64x128xf32>
    %20 = arith.truncf %19 : vector<64x128xf32> to vector<64x128xbf16>
    %21 = vector.extract_strided_slice %2 offsets = [0, 0, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %22 = vector.shape_cast %21 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %cst_11 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %23 = tpu.matmul %20, %22, %cst_11 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %24 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x4x128xbf16> to vector<64x1x128xbf16>
    %25 = vector.shape_cast %24 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %26 = vector.extract_strided_slice %1 offsets = [0, 0, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %27 = vector.shape_cast %26 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %28 = tpu.transpose %27, [1, 0] : vector<128x128xbf16> -> vector<128x128xbf16>
    %cst_12 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %29 = tpu.matmul %25, %28, %cst_12 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_13 = arith.constant 0.0879999995 : f32
    %30 = vector.broadcast %cst_13 : f32 to vector<64x128xf32>
    %31 = arith.mulf %29, %30 : vector<64x128xf32>
    %cst_14 = arith.constant dense<0xFF800000> : vector<64xf32>
    %32 = vector.multi_reduction <maximumf>, %31, %cst_14 [1] : vector<64x128xf32> to vector<64xf32>
    %33 = vector.shape_cast %32 : vector<64xf32> to vector<64x1xf32>
    %34 = vector.broadcast %33 : vector<64x1xf32> to vector<64x128xf32>
    %35 = arith.subf %31, %34 : vector<64x128xf32>
    %36 = math.exp %35 : vector<64x128xf32>
    %cst_15 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %37 = vector.multi_reduction <add>, %36, %cst_15 [1] : vector<64x128xf32> to vector<64xf32>
    %38 = vector.shape_cast %37 : vector<64xf32> to vector<64x1xf32>
    %39 = vector.broadcast %38 : vector<64x1xf32> to vector<64x128xf32>
    %40 = arith.divf %36, %39 : vector<64x128xf32>
    %41 = arith.truncf %40 : vector<64x128xf32> to vector<64x128xbf16>
    %42 = vector.extract_strided_slice %2 offsets = [0, 0, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %43 = vector.shape_cast %42 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %cst_16 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %44 = tpu.matmul %41, %43, %cst_16 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %45 = vector.extract_strided_slice %0 offsets = [0, 2, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x4x128xbf16> to vector<64x1x128xbf16>
    %46 = vector.shape_cast %45 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %47 = vector.extract_strided_slice %1 offsets = [0, 1, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %48 = vector.shape_cast %47 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %49 = tpu.transpose %48, [1, 0] : vector<128x128xbf16> -> vector<128x128xbf16>
    %cst_17 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %50 = tpu.matmul %46, %49, %cst_17 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_18 = arith.constant 0.0879999995 : f32
    %51 = vector.broadcast %cst_18 : f32 to vector<64x128xf32>
    %52 = arith.mulf %50, %51 : vector<64x128xf32>
    %cst_19 = arith.constant dense<0xFF800000> : vector<64xf32>
    %53 = vector.multi_reduction <maximumf>, %52, %cst_19 [1] : vector<64x128xf32> to vector<64xf32>
    %54 = vector.shape_cast %53 : vector<64xf32> to vector<64x1xf32>
    %55 = vector.broadcast %54 : vector<64x1xf32> to vector<64x128xf32>
    %56 = arith.subf %52, %55 : vector<64x128xf32>
    %57 = math.exp %56 : vector<64x128xf32>
    %cst_20 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %58 = vector.multi_reduction <add>, %57, %cst_20 [1] : vector<64x128xf32> to vector<64xf32>
    %59 = vector.shape_cast %58 : vector<64xf32> to vector<64x1xf32>
    %60 = vector.broadcast %59 : vector<64x1xf32> to vector<64x128xf32>
    %61 = arith.divf %57, %60 : vector<64x128xf32>
    %62 = arith.truncf %61 : vector<64x128xf32> to vector<64x128xbf16>
    %63 = vector.extract_strided_slice %2 offsets = [0, 1, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %64 = vector.shape_cast %63 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %cst_21 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %65 = tpu.matmul %62, %64, %cst_21 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %66 = vector.extract_strided_slice %0 offsets = [0, 3, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x4x128xbf16> to vector<64x1x128xbf16>
    %67 = vector.shape_cast %66 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %68 = vector.extract_strided_slice %1 offsets = [0, 1, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %69 = vector.shape_cast %68 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %70 = tpu.transpose %69, [1, 0] : vector<128x128xbf16> -> vector<128x128xbf16>
    %cst_22 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %71 = tpu.matmul %67, %70, %cst_22 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_23 = arith.constant 0.0879999995 : f32
    %72 = vector.broadcast %cst_23 : f32 to vector<64x128xf32>
    %73 = arith.mulf %71, %72 : vector<64x128xf32>
    %cst_24 = arith.constant dense<0xFF800000> : vector<64xf32>
    %74 = vector.multi_reduction <maximumf>, %73, %cst_24 [1] : vector<64x128xf32> to vector<64xf32>
    %75 = vector.shape_cast %74 : vector<64xf32> to vector<64x1xf32>
    %76 = vector.broadcast %75 : vector<64x1xf32> to vector<64x128xf32>
    %77 = arith.subf %73, %76 : vector<64x128xf32>
    %78 = math.exp %77 : vector<64x128xf32>
    %cst_25 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %79 = vector.multi_reduction <add>, %78, %cst_25 [1] : vector<64x128xf32> to vector<64xf32>
    %80 = vector.shape_cast %79 : vector<64xf32> to vector<64x1xf32>
    %81 = vector.broadcast %80 : vector<64x1xf32> to vector<64x128xf32>
    %82 = arith.divf %78, %81 : vector<64x128xf32>
    %83 = arith.truncf %82 : vector<64x128xf32> to vector<64x128xbf16>
    %84 = vector.extract_strided_slice %2 offsets = [0, 1, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x2x128xbf16> to vector<128x1x128xbf16>
    %85 = vector.shape_cast %84 : vector<128x1x128xbf16> to vector<128x128xbf16>
    %cst_26 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %86 = tpu.matmul %83, %85, %cst_26 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %87 = vector.shape_cast %23 : vector<64x128xf32> to vector<64x1x128xf32>
    %88 = vector.shape_cast %44 : vector<64x128xf32> to vector<64x1x128xf32>
    %89 = vector.shape_cast %65 : vector<64x128xf32> to vector<64x1x128xf32>
    %90 = vector.shape_cast %86 : vector<64x128xf32> to vector<64x1x128xf32>
    %91 = tpu.concatenate %87, %88, %89, %90 in 1 : vector<64x1x128xf32>, vector<64x1x128xf32>, vector<64x1x128xf32>, vector<64x1x128xf32> -> vector<64x4x128xf32>
    %92 = arith.truncf %91 : vector<64x4x128xf32> to vector<64x4x128xbf16>
    %c0_27 = arith.constant 0 : index
    %c0_28 = arith.constant 0 : index
    %c0_29 = arith.constant 0 : index
    %93 = vector.load %arg3[%c0_27, %c0_28, %c0_29] : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>
    tpu.vector_store %arg3[%c0_27, %c0_28, %c0_29], %92 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>, 
    return
  }
}
// -----
// output:v4 output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x4x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>, %arg3: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<64x4x128xbf16, #vmem> -> memref<64x2x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<64x2x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c0, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %cst = arith.constant dense<16> : vector<64x128xi32>
    %3 = arith.shli %2, %cst : vector<64x128xi32>
    %4 = tpu.bitcast %3 : vector<64x128xi32> -> vector<64x128xf32>
    %5 = arith.truncf %4 : vector<64x128xf32> to vector<64x128xbf16>
    %6 = tpu.memref_bitcast %arg1 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %7 = tpu.memref_reshape %6 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %8 = vector.load %7[%c0, %c0] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %cst_0 = arith.constant dense<16> : vector<128x128xi32>
    %9 = arith.shli %8, %cst_0 : vector<128x128xi32>
    %10 = tpu.bitcast %9 : vector<128x128xi32> -> vector<128x128xf32>
    %11 = arith.truncf %10 : vector<128x128xf32> to vector<128x128xbf16>
    %cst_1 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %12 = tpu.matmul %5, %11, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_2 = arith.constant 0.0879999995 : f32
    %13 = vector.broadcast %cst_2 : f32 to vector<64x128xf32>
    %14 = arith.mulf %12, %13 : vector<64x128xf32>
    %cst_3 = arith.constant dense<0xFF800000> : vector<64xf32>
    %15 = vector.multi_reduction <maximumf>, %14, %cst_3 [1] : vector<64x128xf32> to vector<64xf32>
    %16 = vector.shape_cast %15 : vector<64xf32> to vector<64x1xf32>
    %17 = vector.broadcast %16 : vector<64x1xf32> to vector<64x128xf32>
    %18 = arith.subf %14, %17 : vector<64x128xf32>
    %19 = math.exp %18 : vector<64x128xf32>
    %cst_4 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %20 = vector.multi_reduction <add>, %19, %cst_4 [1] : vector<64x128xf32> to vector<64xf32>
    %21 = vector.shape_cast %20 : vector<64xf32> to vector<64x1xf32>
    %22 = vector.broadcast %21 : vector<64x1xf32> to vector<64x128xf32>
    %23 = arith.divf %19, %22 : vector<64x128xf32>
    %24 = arith.truncf %23 : vector<64x128xf32> to vector<64x128xbf16>
    %25 = tpu.memref_bitcast %arg2 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %26 = tpu.memref_reshape %25 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %27 = vector.load %26[%c0, %c0] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %28 = arith.shli %27, %cst_0 : vector<128x128xi32>
    %29 = tpu.bitcast %28 : vector<128x128xi32> -> vector<128x128xf32>
    %30 = arith.truncf %29 : vector<128x128xf32> to vector<128x128xbf16>
    %31 = tpu.matmul %24, %30, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_5 = arith.constant dense<-65536> : vector<64x128xi32>
    %32 = arith.andi %2, %cst_5 : vector<64x128xi32>
    %33 = tpu.bitcast %32 : vector<64x128xi32> -> vector<64x128xf32>
    %34 = arith.truncf %33 : vector<64x128xf32> to vector<64x128xbf16>
    %35 = tpu.matmul %34, %11, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %36 = arith.mulf %35, %13 : vector<64x128xf32>
    %cst_6 = arith.constant dense<0xFF800000> : vector<64xf32>
    %37 = vector.multi_reduction <maximumf>, %36, %cst_6 [1] : vector<64x128xf32> to vector<64xf32>
    %38 = vector.shape_cast %37 : vector<64xf32> to vector<64x1xf32>
    %39 = vector.broadcast %38 : vector<64x1xf32> to vector<64x128xf32>
    %40 = arith.subf %36, %39 : vector<64x128xf32>
    %41 = math.exp %40 : vector<64x128xf32>
    %cst_7 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %42 = vector.multi_reduction <add>, %41, %cst_7 [1] : vector<64x128xf32> to vector<64xf32>
    %43 = vector.shape_cast %42 : vector<64xf32> to vector<64x1xf32>
    %44 = vector.broadcast %43 : vector<64x1xf32> to vector<64x128xf32>
    %45 = arith.divf %41, %44 : vector<64x128xf32>
    %46 = arith.truncf %45 : vector<64x128xf32> to vector<64x128xbf16>
    %47 = tpu.matmul %46, %30, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %c1 = arith.constant 1 : index
    %48 = tpu.strided_load %1[%c1, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %49 = arith.shli %48, %cst : vector<64x128xi32>
    %50 = tpu.bitcast %49 : vector<64x128xi32> -> vector<64x128xf32>
    %51 = arith.truncf %50 : vector<64x128xf32> to vector<64x128xbf16>
    %cst_8 = arith.constant dense<-65536> : vector<128x128xi32>
    %52 = arith.andi %8, %cst_8 : vector<128x128xi32>
    %53 = tpu.bitcast %52 : vector<128x128xi32> -> vector<128x128xf32>
    %54 = arith.truncf %53 : vector<128x128xf32> to vector<128x128xbf16>
    %55 = tpu.matmul %51, %54, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %56 = arith.mulf %55, %13 : vector<64x128xf32>
    %cst_9 = arith.constant dense<0xFF800000> : vector<64xf32>
    %57 = vector.multi_reduction <maximumf>, %56, %cst_9 [1] : vector<64x128xf32> to vector<64xf32>
    %58 = vector.shape_cast %57 : vector<64xf32> to vector<64x1xf32>
    %59 = vector.broadcast %58 : vector<64x1xf32> to vector<64x128xf32>
    %60 = arith.subf %56, %59 : vector<64x128xf32>
    %61 = math.exp %60 : vector<64x128xf32>
    %cst_10 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %62 = vector.multi_reduction <add>, %61, %cst_10 [1] : vector<64x128xf32> to vector<64xf32>
    %63 = vector.shape_cast %62 : vector<64xf32> to vector<64x1xf32>
    %64 = vector.broadcast %63 : vector<64x1xf32> to vector<64x128xf32>
    %65 = arith.divf %61, %64 : vector<64x128xf32>
    %66 = arith.truncf %65 : vector<64x128xf32> to vector<64x128xbf16>
    %67 = arith.andi %27, %cst_8 : vector<128x128xi32>
    %68 = tpu.bitcast %67 : vector<128x128xi32> -> vector<128x128xf32>
    %69 = arith.truncf %68 : vector<128x128xf32> to vector<128x128xbf16>
    %70 = tpu.matmul %66, %69, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %71 = arith.andi %48, %cst_5 : vector<64x128xi32>
    %72 = tpu.bitcast %71 : vector<64x128xi32> -> vector<64x128xf32>
    %73 = arith.truncf %72 : vector<64x128xf32> to vector<64x128xbf16>
    %74 = tpu.matmul %73, %54, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %75 = arith.mulf %74, %13 : vector<64x128xf32>
    %cst_11 = arith.constant dense<0xFF800000> : vector<64xf32>
    %76 = vector.multi_reduction <maximumf>, %75, %cst_11 [1] : vector<64x128xf32> to vector<64xf32>
    %77 = vector.shape_cast %76 : vector<64xf32> to vector<64x1xf32>
    %78 = vector.broadcast %77 : vector<64x1xf32> to vector<64x128xf32>
    %79 = arith.subf %75, %78 : vector<64x128xf32>
    %80 = math.exp %79 : vector<64x128xf32>
    %cst_12 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %81 = vector.multi_reduction <add>, %80, %cst_12 [1] : vector<64x128xf32> to vector<64xf32>
    %82 = vector.shape_cast %81 : vector<64xf32> to vector<64x1xf32>
    %83 = vector.broadcast %82 : vector<64x1xf32> to vector<64x128xf32>
    %84 = arith.divf %80, %83 : vector<64x128xf32>
    %85 = arith.truncf %84 : vector<64x128xf32> to vector<64x128xbf16>
    %86 = tpu.matmul %85, %69, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %87 = tpu.concatenate %31, %47 in 1 : vector<64x128xf32>, vector<64x128xf32> -> vector<64x256xf32>
    %88 = arith.truncf %87 : vector<64x256xf32> to vector<64x256xbf16>
    %89 = vector.extract_strided_slice %88 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x256xbf16> to vector<64x128xbf16>
    %90 = vector.extract_strided_slice %88 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x256xbf16> to vector<64x128xbf16>
    %91 = vector.shape_cast %89 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %92 = vector.shape_cast %90 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %93 = tpu.concatenate %91, %92 in 0 : vector<1x64x128xbf16>, vector<1x64x128xbf16> -> vector<2x64x128xbf16>
    %94 = tpu.bitcast %93 : vector<2x64x128xbf16> -> vector<2x64x128xi16>
    %95 = arith.extui %94 : vector<2x64x128xi16> to vector<2x64x128xi32>
    %96 = vector.extract_strided_slice %95 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<2x64x128xi32> to vector<1x64x128xi32>
    %97 = vector.extract_strided_slice %95 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<2x64x128xi32> to vector<1x64x128xi32>
    %cst_13 = arith.constant dense<16> : vector<1x64x128xi32>
    %98 = arith.shli %97, %cst_13 : vector<1x64x128xi32>
    %99 = arith.ori %96, %98 : vector<1x64x128xi32>
    %100 = vector.shape_cast %99 : vector<1x64x128xi32> to vector<64x128xi32>
    %101 = tpu.memref_bitcast %arg3 : memref<64x4x128xbf16, #vmem> -> memref<64x2x128xi32, #vmem>
    %102 = tpu.memref_reshape %101 : memref<64x2x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    tpu.strided_store %102[%c0, %c0], %100 <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %103 = tpu.concatenate %70, %86 in 1 : vector<64x128xf32>, vector<64x128xf32> -> vector<64x256xf32>
    %104 = arith.truncf %103 : vector<64x256xf32> to vector<64x256xbf16>
    %105 = vector.extract_strided_slice %104 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x256xbf16> to vector<64x128xbf16>
    %106 = vector.extract_strided_slice %104 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x256xbf16> to vector<64x128xbf16>
    %107 = vector.shape_cast %105 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %108 = vector.shape_cast %106 : vector<64x128xbf16> to vector<1x64x128xbf16>
    %109 = tpu.concatenate %107, %108 in 0 : vector<1x64x128xbf16>, vector<1x64x128xbf16> -> vector<2x64x128xbf16>
    %110 = tpu.bitcast %109 : vector<2x64x128xbf16> -> vector<2x64x128xi16>
    %111 = arith.extui %110 : vector<2x64x128xi16> to vector<2x64x128xi32>
    %112 = vector.extract_strided_slice %111 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<2x64x128xi32> to vector<1x64x128xi32>
    %113 = vector.extract_strided_slice %111 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<2x64x128xi32> to vector<1x64x128xi32>
    %cst_14 = arith.constant dense<16> : vector<1x64x128xi32>
    %114 = arith.shli %113, %cst_14 : vector<1x64x128xi32>
    %115 = arith.ori %112, %114 : vector<1x64x128xi32>
    %116 = vector.shape_cast %115 : vector<1x64x128xi32> to vector<64x128xi32>
    tpu.strided_store %102[%c1, %c0], %116 <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    return
  }
}
// -----
// output:v5e output:v5p output:v6e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x4x128xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>, %arg3: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<64x4x128xbf16, #vmem> -> memref<64x2x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<64x2x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c0, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %cst = arith.constant dense<16> : vector<64x128xi32>
    %3 = arith.shli %2, %cst : vector<64x128xi32>
    %4 = tpu.bitcast %3 : vector<64x128xi32> -> vector<64x128xf32>
    %5 = arith.truncf %4 : vector<64x128xf32> to vector<64x128xbf16>
    %6 = tpu.memref_bitcast %arg1 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %7 = tpu.memref_reshape %6 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %8 = vector.load %7[%c0, %c0] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %cst_0 = arith.constant dense<16> : vector<128x128xi32>
    %9 = arith.shli %8, %cst_0 : vector<128x128xi32>
    %10 = tpu.bitcast %9 : vector<128x128xi32> -> vector<128x128xf32>
    %11 = arith.truncf %10 : vector<128x128xf32> to vector<128x128xbf16>
    %cst_1 = arith.constant dense<0.000000e+00> : vector<64x128xf32>
    %12 = tpu.matmul %5, %11, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_2 = arith.constant 0.0879999995 : f32
    %13 = vector.broadcast %cst_2 : f32 to vector<64x128xf32>
    %14 = arith.mulf %12, %13 : vector<64x128xf32>
    %cst_3 = arith.constant dense<0xFF800000> : vector<64xf32>
    %15 = vector.multi_reduction <maximumf>, %14, %cst_3 [1] : vector<64x128xf32> to vector<64xf32>
    %16 = vector.shape_cast %15 : vector<64xf32> to vector<64x1xf32>
    %17 = vector.broadcast %16 : vector<64x1xf32> to vector<64x128xf32>
    %18 = arith.subf %14, %17 : vector<64x128xf32>
    %19 = math.exp %18 : vector<64x128xf32>
    %cst_4 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %20 = vector.multi_reduction <add>, %19, %cst_4 [1] : vector<64x128xf32> to vector<64xf32>
    %21 = vector.shape_cast %20 : vector<64xf32> to vector<64x1xf32>
    %22 = vector.broadcast %21 : vector<64x1xf32> to vector<64x128xf32>
    %23 = arith.divf %19, %22 : vector<64x128xf32>
    %24 = arith.truncf %23 : vector<64x128xf32> to vector<64x128xbf16>
    %25 = tpu.memref_bitcast %arg2 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %26 = tpu.memref_reshape %25 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %27 = vector.load %26[%c0, %c0] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %28 = arith.shli %27, %cst_0 : vector<128x128xi32>
    %29 = tpu.bitcast %28 : vector<128x128xi32> -> vector<128x128xf32>
    %30 = arith.truncf %29 : vector<128x128xf32> to vector<128x128xbf16>
    %31 = tpu.matmul %24, %30, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %cst_5 = arith.constant dense<-65536> : vector<64x128xi32>
    %32 = arith.andi %2, %cst_5 : vector<64x128xi32>
    %33 = tpu.bitcast %32 : vector<64x128xi32> -> vector<64x128xf32>
    %34 = arith.truncf %33 : vector<64x128xf32> to vector<64x128xbf16>
    %35 = tpu.matmul %34, %11, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %36 = arith.mulf %35, %13 : vector<64x128xf32>
    %cst_6 = arith.constant dense<0xFF800000> : vector<64xf32>
    %37 = vector.multi_reduction <maximumf>, %36, %cst_6 [1] : vector<64x128xf32> to vector<64xf32>
    %38 = vector.shape_cast %37 : vector<64xf32> to vector<64x1xf32>
    %39 = vector.broadcast %38 : vector<64x1xf32> to vector<64x128xf32>
    %40 = arith.subf %36, %39 : vector<64x128xf32>
    %41 = math.exp %40 : vector<64x128xf32>
    %cst_7 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %42 = vector.multi_reduction <add>, %41, %cst_7 [1] : vector<64x128xf32> to vector<64xf32>
    %43 = vector.shape_cast %42 : vector<64xf32> to vector<64x1xf32>
    %44 = vector.broadcast %43 : vector<64x1xf32> to vector<64x128xf32>
    %45 = arith.divf %41, %44 : vector<64x128xf32>
    %46 = arith.truncf %45 : vector<64x128xf32> to vector<64x128xbf16>
    %47 = tpu.matmul %46, %30, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %c1 = arith.constant 1 : index
    %48 = tpu.strided_load %1[%c1, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %49 = arith.shli %48, %cst : vector<64x128xi32>
    %50 = tpu.bitcast %49 : vector<64x128xi32> -> vector<64x128xf32>
    %51 = arith.truncf %50 : vector<64x128xf32> to vector<64x128xbf16>
    %cst_8 = arith.constant dense<-65536> : vector<128x128xi32>
    %52 = arith.andi %8, %cst_8 : vector<128x128xi32>
    %53 = tpu.bitcast %52 : vector<128x128xi32> -> vector<128x128xf32>
    %54 = arith.truncf %53 : vector<128x128xf32> to vector<128x128xbf16>
    %55 = tpu.matmul %51, %54, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %56 = arith.mulf %55, %13 : vector<64x128xf32>
    %cst_9 = arith.constant dense<0xFF800000> : vector<64xf32>
    %57 = vector.multi_reduction <maximumf>, %56, %cst_9 [1] : vector<64x128xf32> to vector<64xf32>
    %58 = vector.shape_cast %57 : vector<64xf32> to vector<64x1xf32>
    %59 = vector.broadcast %58 : vector<64x1xf32> to vector<64x128xf32>
    %60 = arith.subf %56, %59 : vector<64x128xf32>
    %61 = math.exp %60 : vector<64x128xf32>
    %cst_10 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %62 = vector.multi_reduction <add>, %61, %cst_10 [1] : vector<64x128xf32> to vector<64xf32>
    %63 = vector.shape_cast %62 : vector<64xf32> to vector<64x1xf32>
    %64 = vector.broadcast %63 : vector<64x1xf32> to vector<64x128xf32>
    %65 = arith.divf %61, %64 : vector<64x128xf32>
    %66 = arith.truncf %65 : vector<64x128xf32> to vector<64x128xbf16>
    %67 = arith.andi %27, %cst_8 : vector<128x128xi32>
    %68 = tpu.bitcast %67 : vector<128x128xi32> -> vector<128x128xf32>
    %69 = arith.truncf %68 : vector<128x128xf32> to vector<128x128xbf16>
    %70 = tpu.matmul %66, %69, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %71 = arith.andi %48, %cst_5 : vector<64x128xi32>
    %72 = tpu.bitcast %71 : vector<64x128xi32> -> vector<64x128xf32>
    %73 = arith.truncf %72 : vector<64x128xf32> to vector<64x128xbf16>
    %74 = tpu.matmul %73, %54, %cst_1 <dimension_numbers = <[1], [1], [0], [0], [0, 0, 1, 0], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %75 = arith.mulf %74, %13 : vector<64x128xf32>
    %cst_11 = arith.constant dense<0xFF800000> : vector<64xf32>
    %76 = vector.multi_reduction <maximumf>, %75, %cst_11 [1] : vector<64x128xf32> to vector<64xf32>
    %77 = vector.shape_cast %76 : vector<64xf32> to vector<64x1xf32>
    %78 = vector.broadcast %77 : vector<64x1xf32> to vector<64x128xf32>
    %79 = arith.subf %75, %78 : vector<64x128xf32>
    %80 = math.exp %79 : vector<64x128xf32>
    %cst_12 = arith.constant dense<0.000000e+00> : vector<64xf32>
    %81 = vector.multi_reduction <add>, %80, %cst_12 [1] : vector<64x128xf32> to vector<64xf32>
    %82 = vector.shape_cast %81 : vector<64xf32> to vector<64x1xf32>
    %83 = vector.broadcast %82 : vector<64x1xf32> to vector<64x128xf32>
    %84 = arith.divf %80, %83 : vector<64x128xf32>
    %85 = arith.truncf %84 : vector<64x128xf32> to vector<64x128xbf16>
    %86 = tpu.matmul %85, %69, %cst_1 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x128xbf16>, vector<128x128xbf16>, vector<64x128xf32> -> vector<64x128xf32>
    %87 = vector.shape_cast %31 : vector<64x128xf32> to vector<1x64x128xf32>
    %88 = vector.shape_cast %47 : vector<64x128xf32> to vector<1x64x128xf32>
    %89 = vector.shape_cast %70 : vector<64x128xf32> to vector<1x64x128xf32>
    %90 = vector.shape_cast %86 : vector<64x128xf32> to vector<1x64x128xf32>
    %91 = tpu.concatenate %87, %88, %89, %90 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<4x64x128xf32>
    %92 = arith.truncf %91 : vector<4x64x128xf32> to vector<4x64x128xbf16>
    %93 = vector.extract_strided_slice %92 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xbf16> to vector<1x64x128xbf16>
    %94 = vector.extract_strided_slice %92 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xbf16> to vector<1x64x128xbf16>
    %95 = vector.extract_strided_slice %92 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xbf16> to vector<1x64x128xbf16>
    %96 = vector.extract_strided_slice %92 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xbf16> to vector<1x64x128xbf16>
    %97 = vector.shape_cast %93 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %98 = vector.shape_cast %94 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %99 = vector.shape_cast %95 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %100 = vector.shape_cast %96 : vector<1x64x128xbf16> to vector<64x128xbf16>
    %101 = tpu.concatenate %97, %98, %99, %100 in 1 : vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16>, vector<64x128xbf16> -> vector<64x512xbf16>
    %102 = vector.shape_cast %101 : vector<64x512xbf16> to vector<64x4x128xbf16>
    tpu.vector_store %arg3[%c0, %c0, %c0], %102 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>, 
    return
  }
}
