// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    %1 = arith.extf %0 : vector<128x4x128xbf16> to vector<128x4x128xf32>
    %cst = arith.constant dense<0.000000e+00> : vector<128x128xf32>
    %2 = vector.multi_reduction <add>, %1, %cst [1] : vector<128x4x128xf32> to vector<128x128xf32>
    %cst_2 = arith.constant 4.000000e+00 : f32
    %3 = vector.broadcast %cst_2 : f32 to vector<128x128xf32>
    %4 = arith.divf %2, %3 : vector<128x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %5 = vector.load %arg1[%c0_3, %c0_4] : memref<128x128xf32, #vmem>, vector<128x128xf32>
    tpu.vector_store %arg1[%c0_3, %c0_4], %4 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %cst = arith.constant dense<0.000000e+00> : vector<128x128xf32>
    %0 = tpu.memref_bitcast %arg0 : memref<128x4x128xbf16, #vmem> -> memref<128x2x128xi32, #vmem>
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
    %cst_0 = arith.constant dense<16> : vector<1x128x128xi32>
    %12 = arith.shli %10, %cst_0 : vector<1x128x128xi32>
    %cst_1 = arith.constant dense<-65536> : vector<1x128x128xi32>
    %13 = arith.andi %10, %cst_1 : vector<1x128x128xi32>
    %cst_2 = arith.constant dense<16> : vector<1x128x128xi32>
    %14 = arith.shli %11, %cst_2 : vector<1x128x128xi32>
    %cst_3 = arith.constant dense<-65536> : vector<1x128x128xi32>
    %15 = arith.andi %11, %cst_3 : vector<1x128x128xi32>
    %16 = tpu.concatenate %12, %13, %14, %15 in 0 : vector<1x128x128xi32>, vector<1x128x128xi32>, vector<1x128x128xi32>, vector<1x128x128xi32> -> vector<4x128x128xi32>
    %17 = tpu.bitcast %16 : vector<4x128x128xi32> -> vector<4x128x128xf32>
    %18 = arith.truncf %17 : vector<4x128x128xf32> to vector<4x128x128xbf16>
    %19 = arith.extf %18 : vector<4x128x128xbf16> to vector<4x128x128xf32>
    %20 = vector.multi_reduction <add>, %19, %cst [0] : vector<4x128x128xf32> to vector<128x128xf32>
    %cst_4 = arith.constant 4.000000e+00 : f32
    %21 = vector.broadcast %cst_4 : f32 to vector<128x128xf32>
    %22 = arith.divf %20, %21 : vector<128x128xf32>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    tpu.vector_store %arg1[%c0_5, %c0_6], %22 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %cst = arith.constant dense<0.000000e+00> : vector<128x128xf32>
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
    %12 = vector.multi_reduction <add>, %11, %cst [0] : vector<4x128x128xf32> to vector<128x128xf32>
    %cst_0 = arith.constant 4.000000e+00 : f32
    %13 = vector.broadcast %cst_0 : f32 to vector<128x128xf32>
    %14 = arith.divf %12, %13 : vector<128x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    tpu.vector_store %arg1[%c0_1, %c0_2], %14 <strides = []> : memref<128x128xf32, #vmem>, vector<128x128xf32>, 
    return
  }
}
