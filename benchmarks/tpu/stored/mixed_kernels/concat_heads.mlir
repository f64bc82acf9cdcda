// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2x128xf32, #vmem>, %arg1: memref<64x2x128xf32, #vmem>, %arg2: memref<64x4x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<64x2x128xf32, #vmem>, vector<64x2x128xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<64x2x128xf32, #vmem>, vector<64x2x128xf32>
    %2 = tpu.concatenate %0, %1 in 1 : vector<64x2x128xf32>, vector<64x2x128xf32> -> vector<64x4x128xf32>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %3 = vector.load %arg2[%c0_5, %c0_6, %c0_7] : memref<64x4x128xf32, #vmem>, vector<64x4x128xf32>
    tpu.vector_store %arg2[%c0_5, %c0_6, %c0_7], %2 <strides = []> : memref<64x4x128xf32, #vmem>, vector<64x4x128xf32>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2x128xf32, #vmem>, %arg1: memref<64x2x128xf32, #vmem>, %arg2: memref<64x4x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<64x2x128xf32, #vmem> -> memref<64x2x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<64x2x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c0, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %3 = tpu.memref_bitcast %arg2 : memref<64x4x128xf32, #vmem> -> memref<64x4x128xi32, #vmem>
    %4 = tpu.memref_reshape %3 : memref<64x4x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %5 = tpu.memref_bitcast %arg1 : memref<64x2x128xf32, #vmem> -> memref<64x2x128xi32, #vmem>
    %6 = tpu.memref_reshape %5 : memref<64x2x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c1 = arith.constant 1 : index
    %7 = tpu.strided_load %6[%c1, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %8 = tpu.strided_load %6[%c0, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    %9 = tpu.strided_load %1[%c1, %c0] <strides = [2, 1]> : memref<128x128xi32, #vmem>, vector<64x128xi32>
    tpu.strided_store %4[%c0, %c0], %2 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    tpu.strided_store %4[%c1, %c0], %9 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c2 = arith.constant 2 : index
    tpu.strided_store %4[%c2, %c0], %8 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    %c3 = arith.constant 3 : index
    tpu.strided_store %4[%c3, %c0], %7 <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2x128xf32, #vmem>, %arg1: memref<64x2x128xf32, #vmem>, %arg2: memref<64x4x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0, %c0] : memref<64x2x128xf32, #vmem>, vector<64x2x128xf32>
    %1 = vector.shape_cast %0 : vector<64x2x128xf32> to vector<64x256xf32>
    %2 = vector.extract_strided_slice %1 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x256xf32> to vector<64x128xf32>
    %3 = vector.extract_strided_slice %1 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x256xf32> to vector<64x128xf32>
    %4 = vector.shape_cast %2 : vector<64x128xf32> to vector<1x64x128xf32>
    %5 = vector.shape_cast %3 : vector<64x128xf32> to vector<1x64x128xf32>
    %6 = tpu.concatenate %4, %5 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<2x64x128xf32>
    %7 = vector.load %arg1[%c0, %c0, %c0] : memref<64x2x128xf32, #vmem>, vector<64x2x128xf32>
    %8 = vector.shape_cast %7 : vector<64x2x128xf32> to vector<64x256xf32>
    %9 = vector.extract_strided_slice %8 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x256xf32> to vector<64x128xf32>
    %10 = vector.extract_strided_slice %8 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x256xf32> to vector<64x128xf32>
    %11 = vector.shape_cast %9 : vector<64x128xf32> to vector<1x64x128xf32>
    %12 = vector.shape_cast %10 : vector<64x128xf32> to vector<1x64x128xf32>
    %13 = tpu.concatenate %11, %12 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<2x64x128xf32>
    %14 = tpu.concatenate %6, %13 in 0 : vector<2x64x128xf32>, vector<2x64x128xf32> -> vector<4x64x128xf32>
    %15 = vector.extract_strided_slice %14 offsets = [0, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %16 = vector.extract_strided_slice %14 offsets = [1, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %17 = vector.extract_strided_slice %14 offsets = [2, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %18 = vector.extract_strided_slice %14 offsets = [3, 0, 0], sizes = [1, 64, 128], strides = [1, 1, 1] : vector<4x64x128xf32> to vector<1x64x128xf32>
    %19 = vector.shape_cast %15 : vector<1x64x128xf32> to vector<64x128xf32>
    %20 = vector.shape_cast %16 : vector<1x64x128xf32> to vector<64x128xf32>
    %21 = vector.shape_cast %17 : vector<1x64x128xf32> to vector<64x128xf32>
    %22 = vector.shape_cast %18 : vector<1x64x128xf32> to vector<64x128xf32>
    %23 = tpu.concatenate %19, %20, %21, %22 in 1 : vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32>, vector<64x128xf32> -> vector<64x512xf32>
    %24 = vector.shape_cast %23 : vector<64x512xf32> to vector<64x4x128xf32>
    tpu.vector_store %arg2[%c0, %c0, %c0], %24 <strides = []> : memref<64x4x128xf32, #vmem>, vector<64x4x128xf32>, 
    return
  }
}
