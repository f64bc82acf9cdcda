// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<4x64x128xf32, #vmem>, %arg1: memref<64x4x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<4x64x128xf32, #vmem>, vector<1x64x128xf32>
    %1 = vector.shape_cast %0 : vector<1x64x128xf32> to vector<64x128xf32>
    %2 = arith.truncf %1 : vector<64x128xf32> to vector<64x128xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_2, %c0_3, %c0_4] : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>
    %4 = vector.shape_cast %3 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %5 = vector.shape_cast %2 : vector<64x128xbf16> to vector<64x1x128xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3, %c0_4], %5 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>, 
    %c1 = arith.constant 1 : index
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %6 = vector.load %arg0[%c1, %c0_5, %c0_6] : memref<4x64x128xf32, #vmem>, vector<1x64x128xf32>
    %7 = vector.shape_cast %6 : vector<1x64x128xf32> to vector<64x128xf32>
    %8 = arith.truncf %7 : vector<64x128xf32> to vector<64x128xbf16>
    %c0_7 = arith.constant 0 : index
    %c1_8 = arith.constant 1 : index
    %c0_9 = arith.constant 0 : index
    %9 = vector.load %arg1[%c0_7, %c1_8, %c0_9] : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>
    %10 = vector.shape_cast %9 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %11 = vector.shape_cast %8 : vector<64x128xbf16> to vector<64x1x128xbf16>
    tpu.vector_store %arg1[%c0_7, %c1_8, %c0_9], %11 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>, 
    %c2 = arith.constant 2 : index
    %c0_10 = arith.constant 0 : index
    %c0_11 = arith.constant 0 : index
    %12 = vector.load %arg0[%c2, %c0_10, %c0_11] : memref<4x64x128xf32, #vmem>, vector<1x64x128xf32>
    %13 = vector.shape_cast %12 : vector<1x64x128xf32> to vector<64x128xf32>
    %14 = arith.truncf %13 : vector<64x128xf32> to vector<64x128xbf16>
    %c0_12 = arith.constant 0 : index
    %c2_13 = arith.constant 2 : index
    %c0_14 = arith.constant 0 : index
    %15 = vector.load %arg1[%c0_12, %c2_13, %c0_14] : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>
    %16 = vector.shape_cast %15 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %17 = vector.shape_cast %14 : vector<64x128xbf16> to vector<64x1x128xbf16>
    tpu.vector_store %arg1[%c0_12, %c2_13, %c0_14], %17 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>, 
    %c3 = arith.constant 3 : index
    %c0_15 = arith.constant 0 : index
    %c0_16 = arith.constant 0 : index
    %18 = vector.load %arg0[%c3, %c0_15, %c0_16] : memref<4x64x128xf32, #vmem>, vector<1x64x128xf32>
    %19 = vector.shape_cast %18 : vector<1x64x128xf32> to vector<64x128xf32>
    %20 = arith.truncf %19 : vector<64x128xf32> to vector<64x128xbf16>
    %c0_17 = arith.constant 0 : index
    %c3_18 = arith.constant 3 : index
    %c0_19 = arith.constant 0 : index
    %21 = vector.load %arg1[%c0_17, %c3_18, %c0_19] : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>
    %22 = vector.shape_cast %21 : vector<64x1x128xbf16> to vector<64x128xbf16>
    %23 = vector.shape_cast %20 : vector<64x128xbf16> to vector<64x1x128xbf16>
    tpu.vector_store %arg1[%c0_17, %c3_18, %c0_19], %23 <strides = []> : memref<64x4x128xbf16, #vmem>, vector<64x1x128xbf16>, 
    return
  }
}
