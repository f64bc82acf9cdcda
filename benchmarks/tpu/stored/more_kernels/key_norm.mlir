// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    %1 = vector.shape_cast %0 : vector<128x256xbf16> to vector<128x2x128xbf16>
    %2 = arith.extf %1 : vector<128x2x128xbf16> to vector<128x2x128xf32>
    %3 = arith.mulf %2, %2 : vector<128x2x128xf32>
    %cst = arith.constant dense<0.000000e+00> : vector<128x2xf32>
    %4 = vector.multi_reduction <add>, %3, %cst [2] : vector<128x2x128xf32> to vector<128x2xf32>
    %5 = vector.shape_cast %4 : vector<128x2xf32> to vector<128x2x1xf32>
    %cst_1 = arith.constant 1.280000e+02 : f32
    %6 = vector.broadcast %cst_1 : f32 to vector<128x2x1xf32>
    %7 = arith.divf %5, %6 : vector<128x2x1xf32>
    %cst_2 = arith.constant 9.99999997E-7 : f32
    %8 = vector.broadcast %cst_2 : f32 to vector<128x2x1xf32>
    %9 = arith.addf %7, %8 : vector<128x2x1xf32>
    %10 = math.rsqrt %9 : vector<128x2x1xf32>
    %11 = vector.broadcast %10 : vector<128x2x1xf32> to vector<128x2x128xf32>
    %12 = arith.mulf %2, %11 : vector<128x2x128xf32>
    %13 = arith.truncf %12 : vector<128x2x128xf32> to vector<128x2x128xbf16>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %14 = vector.load %arg1[%c0_3, %c0_4, %c0_5] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    tpu.vector_store %arg1[%c0_3, %c0_4, %c0_5], %13 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    %1 = arith.extf %0 : vector<128x256xbf16> to vector<128x256xf32>
    %2 = arith.mulf %1, %1 : vector<128x256xf32>
    %3 = vector.extract_strided_slice %2 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x256xf32> to vector<128x128xf32>
    %4 = vector.extract_strided_slice %2 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x256xf32> to vector<128x128xf32>
    %5 = vector.shape_cast %3 : vector<128x128xf32> to vector<1x128x128xf32>
    %6 = vector.shape_cast %4 : vector<128x128xf32> to vector<1x128x128xf32>
    %7 = tpu.concatenate %5, %6 in 0 : vector<1x128x128xf32>, vector<1x128x128xf32> -> vector<2x128x128xf32>
    %cst = arith.constant dense<0.000000e+00> : vector<2x128xf32>
    %8 = vector.multi_reduction <add>, %7, %cst [2] : vector<2x128x128xf32> to vector<2x128xf32>
    %9 = vector.shape_cast %8 : vector<2x128xf32> to vector<2x128x1xf32>
    %10 = vector.extract_strided_slice %9 offsets = [0, 0, 0], sizes = [1, 128, 1], strides = [1, 1, 1] : vector<2x128x1xf32> to vector<1x128x1xf32>
    %11 = vector.extract_strided_slice %9 offsets = [1, 0, 0], sizes = [1, 128, 1], strides = [1, 1, 1] : vector<2x128x1xf32> to vector<1x128x1xf32>
    %12 = vector.shape_cast %10 : vector<1x128x1xf32> to vector<128x1xf32>
    %13 = vector.shape_cast %11 : vector<1x128x1xf32> to vector<128x1xf32>
    %14 = tpu.concatenate %12, %13 in 1 : vector<128x1xf32>, vector<128x1xf32> -> vector<128x2xf32>
    %cst_1 = arith.constant 1.280000e+02 : f32
    %cst_2 = arith.constant 9.99999997E-7 : f32
    %15 = vector.broadcast %cst_1 : f32 to vector<128x2xf32>
    %16 = arith.divf %14, %15 : vector<128x2xf32>
    %17 = vector.broadcast %cst_2 : f32 to vector<128x2xf32>
    %18 = arith.addf %16, %17 : vector<128x2xf32>
    %19 = math.rsqrt %18 : vector<128x2xf32>
    %20 = vector.extract_strided_slice %19 offsets = [0, 0], sizes = [128, 1], strides = [1, 1] : vector<128x2xf32> to vector<128x1xf32>
    %21 = vector.extract_strided_slice %19 offsets = [0, 1], sizes = [128, 1], strides = [1, 1] : vector<128x2xf32> to vector<128x1xf32>
    %22 = vector.shape_cast %20 : vector<128x1xf32> to vector<1x128x1xf32>
    %23 = vector.shape_cast %21 : vector<128x1xf32> to vector<1x128x1xf32>
    %24 = tpu.concatenate %22, %23 in 0 : vector<1x128x1xf32>, vector<1x128x1xf32> -> vector<2x128x1xf32>
    %25 = vector.broadcast %24 : vector<2x128x1xf32> to vector<2x128x128xf32>
    %26 = vector.extract_strided_slice %25 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xf32> to vector<1x128x128xf32>
    %27 = vector.extract_strided_slice %25 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xf32> to vector<1x128x128xf32>
    %28 = vector.shape_cast %26 : vector<1x128x128xf32> to vector<128x128xf32>
    %29 = vector.shape_cast %27 : vector<1x128x128xf32> to vector<128x128xf32>
    %30 = tpu.concatenate %28, %29 in 1 : vector<128x128xf32>, vector<128x128xf32> -> vector<128x256xf32>
    %31 = arith.mulf %1, %30 : vector<128x256xf32>
    %32 = arith.truncf %31 : vector<128x256xf32> to vector<128x256xbf16>
    %33 = vector.extract_strided_slice %32 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x256xbf16> to vector<128x128xbf16>
    %34 = vector.extract_strided_slice %32 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x256xbf16> to vector<128x128xbf16>
    %35 = vector.shape_cast %33 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %36 = vector.shape_cast %34 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %37 = tpu.concatenate %35, %36 in 0 : vector<1x128x128xbf16>, vector<1x128x128xbf16> -> vector<2x128x128xbf16>
    %38 = tpu.bitcast %37 : vector<2x128x128xbf16> -> vector<2x128x128xi16>
    %39 = arith.extui %38 : vector<2x128x128xi16> to vector<2x128x128xi32>
    %40 = vector.extract_strided_slice %39 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %41 = vector.extract_strided_slice %39 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %cst_3 = arith.constant dense<16> : vector<1x128x128xi32>
    %42 = arith.shli %41, %cst_3 : vector<1x128x128xi32>
    %43 = arith.ori %40, %42 : vector<1x128x128xi32>
    %44 = vector.shape_cast %43 : vector<1x128x128xi32> to vector<128x128xi32>
    %45 = tpu.memref_bitcast %arg1 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %46 = tpu.memref_reshape %45 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0_4 = arith.constant 0 : index
    tpu.vector_store %46[%c0_4, %c0_4], %44 <strides = []> : memref<128x128xi32, #vmem>, vector<128x128xi32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x256xbf16, #vmem>, %arg1: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x256xbf16, #vmem>, vector<128x256xbf16>
    %cst = arith.constant 1.280000e+02 : f32
    %cst_1 = arith.constant 9.99999997E-7 : f32
    %1 = arith.extf %0 : vector<128x256xbf16> to vector<128x256xf32>
    %2 = arith.mulf %1, %1 : vector<128x256xf32>
    %3 = vector.extract_strided_slice %2 offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : vector<128x256xf32> to vector<128x128xf32>
    %4 = vector.extract_strided_slice %2 offsets = [0, 128], sizes = [128, 128], strides = [1, 1] : vector<128x256xf32> to vector<128x128xf32>
    %5 = vector.shape_cast %3 : vector<128x128xf32> to vector<1x128x128xf32>
    %6 = vector.shape_cast %4 : vector<128x128xf32> to vector<1x128x128xf32>
    %7 = tpu.concatenate %5, %6 in 0 : vector<1x128x128xf32>, vector<1x128x128xf32> -> vector<2x128x128xf32>
    %cst_2 = arith.constant dense<0.000000e+00> : vector<2x128xf32>
    %8 = vector.multi_reduction <add>, %7, %cst_2 [2] : vector<2x128x128xf32> to vector<2x128xf32>
    %9 = vector.shape_cast %8 : vector<2x128xf32> to vector<2x128x1xf32>
    %10 = vector.broadcast %cst : f32 to vector<2x128x1xf32>
    %11 = arith.divf %9, %10 : vector<2x128x1xf32>
    %12 = vector.broadcast %cst_1 : f32 to vector<2x128x1xf32>
    %13 = arith.addf %11, %12 : vector<2x128x1xf32>
    %14 = math.rsqrt %13 : vector<2x128x1xf32>
    %15 = vector.broadcast %14 : vector<2x128x1xf32> to vector<2x128x128xf32>
    %16 = vector.extract_strided_slice %15 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xf32> to vector<1x128x128xf32>
    %17 = vector.extract_strided_slice %15 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xf32> to vector<1x128x128xf32>
    %18 = vector.shape_cast %16 : vector<1x128x128xf32> to vector<128x128xf32>
    %19 = vector.shape_cast %17 : vector<1x128x128xf32> to vector<128x128xf32>
    %20 = tpu.concatenate %18, %19 in 1 : vector<128x128xf32>, vector<128x128xf32> -> vector<128x256xf32>
    %21 = arith.mulf %1, %20 : vector<128x256xf32>
    %22 = arith.truncf %21 : vector<128x256xf32> to vector<128x256xbf16>
    %c0_3 = arith.constant 0 : index
    %23 = vector.shape_cast %22 : vector<128x256xbf16> to vector<128x2x128xbf16>
    tpu.vector_store %arg1[%c0_3, %c0_3, %c0_3], %23 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
