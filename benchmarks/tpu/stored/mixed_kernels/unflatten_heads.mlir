// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xf32, #vmem>, %arg1: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %1 = math.exp %0 : vector<256x128xf32>
    %2 = vector.shape_cast %1 : vector<256x128xf32> to vector<64x4x128xf32>
    %3 = arith.truncf %2 : vector<64x4x128xf32> to vector<64x4x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %4 = vector.load %arg1[%c0_1, %c0_2, %c0_3] : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>
    tpu.vector_store %arg1[%c0_1, %c0_2, %c0_3], %3 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xf32, #vmem>, %arg1: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %1 = math.exp %0 : vector<256x128xf32>
    %2 = arith.truncf %1 : vector<256x128xf32> to vector<256x128xbf16>
    %3 = tpu.bitcast %2 : vector<256x128xbf16> -> vector<128x128xi32>
    %4 = tpu.memref_bitcast %arg1 : memref<64x4x128xbf16, #vmem> -> memref<64x2x128xi32, #vmem>
    %5 = tpu.memref_reshape %4 : memref<64x2x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    tpu.vector_store %5[%c0_1, %c0_1], %3 <strides = []> : memref<128x128xi32, #vmem>, vector<128x128xi32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xf32, #vmem>, %arg1: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<256x128xf32, #vmem> -> memref<256x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %1 = tpu.strided_load %0[%c0, %c0] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c1 = arith.constant 1 : index
    %2 = tpu.strided_load %0[%c1, %c0] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c2 = arith.constant 2 : index
    %3 = tpu.strided_load %0[%c2, %c0] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c3 = arith.constant 3 : index
    %4 = tpu.strided_load %0[%c3, %c0] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %5 = tpu.concatenate %1, %2, %3, %4 in 1 : vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32>, vector<64x128xi32> -> vector<64x512xi32>
    %6 = vector.extract_strided_slice %5 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %7 = vector.extract_strided_slice %5 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %8 = vector.extract_strided_slice %5 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %9 = vector.extract_strided_slice %5 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xi32> to vector<64x128xi32>
    %10 = vector.shape_cast %6 : vector<64x128xi32> to vector<1x64x128xi32>
    %11 = vector.shape_cast %7 : vector<64x128xi32> to vector<1x64x128xi32>
    %12 = vector.shape_cast %8 : vector<64x128xi32> to vector<1x64x128xi32>
    %13 = vector.shape_cast %9 : vector<64x128xi32> to vector<1x64x128xi32>
    %14 = tpu.concatenate %10, %11, %12, %13 in 0 : vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32>, vector<1x64x128xi32> -> vector<4x64x128xi32>
    %15 = tpu.bitcast %14 : vector<4x64x128xi32> -> vector<4x64x128xf32>
    %16 = vector.extract_strided_slice %15 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %17 = vector.extract_strided_slice %15 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %18 = vector.extract_strided_slice %15 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %19 = vector.extract_strided_slice %15 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %20 = vector.shape_cast %16 : vector<1x64x128xf32> to vector<64x128xf32>
    %21 = vector.shape_cast %17 : vector<1x64x128xf32> to vector<64x128xf32>
    %22 = vector.shape_cast %18 : vector<1x64x128xf32> to vector<64x128xf32>
    %23 = vector.shape_cast %19 : vector<1x64x128xf32> to vector<64x128xf32>
    %24 = tpu.concatenate %20, %21, %22, %23 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x512xf32>
    %25 = math.exp %24 : vector<64x512xf32>
    %26 = arith.truncf %25 : vector<64x512xf32> to vector<64x512xbf16>
    %27 = vector.shape_cast %26 : vector<64x512xbf16> to vector<64x4x128xbf16>
    tpu.vector_store %arg1[%c0, %c0, %c0], %27 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>, 
    return
  }
}
