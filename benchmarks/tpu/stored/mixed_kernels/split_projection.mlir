// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x256xbf16, #vmem>, %arg1: memref<256x768xbf16, #vmem>, %arg2: memref<64x4x128xbf16, #vmem>, %arg3: memref<64x128xbf16, #vmem>, %arg4: memref<64x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x256xbf16, #vmem>, vector<64x256xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x768xbf16, #vmem>, vector<256x768xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<64x768xf32>
    %2 = tpu.matmul %0, %1, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x256xbf16>, vector<256x768xbf16>, vector<64x768xf32> -> vector<64x768xf32>
    %3 = vector.shape_cast %2 : vector<64x768xf32> to vector<64x6x128xf32>
    %4 = arith.truncf %3 : vector<64x6x128xf32> to vector<64x6x128xbf16>
    %5 = vector.extract_strided_slice %4 offsets = [0, 0, 0], sizes = [64, 4, 128], strides = [1, 1, 1] : vector<64x6x128xbf16> to vector<64x4x128xbf16>
    %6 = vector.extract_strided_slice %4 offsets = [0, 4, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x6x128xbf16> to vector<64x1x128xbf16>
    %7 = vector.shape_cast %6 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %8 = vector.extract_strided_slice %4 offsets = [0, 5, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x6x128xbf16> to vector<64x1x128xbf16>
    %9 = vector.shape_cast %8 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %10 = vector.load %arg2[%c0_3, %c0_4, %c0_5] : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>
    tpu.vector_store %arg2[%c0_3, %c0_4, %c0_5], %5 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>, 
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %11 = vector.load %arg3[%c0_6, %c0_7] : memref<64x128xbf16, #vmem>, vector<64x128xbf16>
    tpu.vector_store %arg3[%c0_6, %c0_7], %7 <strides = []> : memref<64x128xbf16, #vmem>, vector<64x128xbf16>, 
    %c0_8 = arith.constant 0 : index
    %c0_9 = arith.constant 0 : index
    %12 = vector.load %arg4[%c0_8, %c0_9] : memref<64x128xbf16, #vmem>, vector<64x128xbf16>
    tpu.vector_store %arg4[%c0_8, %c0_9], %9 <strides = []> : memref<64x128xbf16, #vmem>, vector<64x128xbf16>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x256xbf16, #vmem>, %arg1: memref<256x768xbf16, #vmem>, %arg2: memref<64x4x128xbf16, #vmem>, %arg3: memref<64x128xbf16, #vmem>, %arg4: memref<64x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x256xbf16, #vmem>, vector<64x256xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x768xbf16, #vmem>, vector<256x768xbf16>
    %cst = arith.constant dense<0.000000e+00> : vector<64x768xf32>
    %2 = tpu.matmul %0, %1, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<64x256xbf16>, vector<256x768xbf16>, vector<64x768xf32> -> vector<64x768xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %3 = vector.extract_strided_slice %2 offsets = [0, 512], sizes = [64, 128], strides = [1, 1] : vector<64x768xf32> to vector<64x128xf32>
    %4 = arith.truncf %3 : vector<64x128xf32> to vector<64x128xbf16>
    %5 = vector.extract_strided_slice %2 offsets = [0, 640], sizes = [64, 128], strides = [1, 1] : vector<64x768xf32> to vector<64x128xf32>
    %6 = arith.truncf %5 : vector<64x128xf32> to vector<64x128xbf16>
    %7 = vector.extract_strided_slice %2 offsets = [0, 0], sizes = [64, 512], strides = [1, 1] : vector<64x768xf32> to vector<64x512xf32>
    %8 = arith.truncf %7 : vector<64x512xf32> to vector<64x512xbf16>
    %c0_5 = arith.constant 0 : index
    %9 = vector.shape_cast %8 : vector<64x512xbf16> to vector<64x4x128xbf16>
    tpu.vector_store %arg2[%c0_5, %c0_5, %c0_5], %9 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x4x128xbf16>, 
    tpu.vector_store %arg3[%c0_3, %c0_4], %4 <strides = []> : memref<64x128xbf16, #vmem>, vector<64x128xbf16>, 
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    tpu.vector_store %arg4[%c0_6, %c0_7], %6 <strides = []> : memref<64x128xbf16, #vmem>, vector<64x128xbf16>, 
    return
  }
}
