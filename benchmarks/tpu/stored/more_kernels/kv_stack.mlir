// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x128xbf16, #vmem>, %arg1: memref<128x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    %2 = vector.shape_cast %0 : vector<128x128xbf16> to vector<128x1x128xbf16>
    %3 = vector.shape_cast %1 : vector<128x128xbf16> to vector<128x1x128xbf16>
    %4 = tpu.concatenate %2, %3 in 1 : vector<128x1x128xbf16>, vector<128x1x128xbf16> -> vector<128x2x128xbf16>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %5 = vector.load %arg2[%c0_3, %c0_4, %c0_5] : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>
    tpu.vector_store %arg2[%c0_3, %c0_4, %c0_5], %4 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x128xbf16, #vmem>, %arg1: memref<128x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    %2 = vector.shape_cast %0 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %3 = vector.shape_cast %1 : vector<128x128xbf16> to vector<1x128x128xbf16>
    %4 = tpu.concatenate %2, %3 in 0 : vector<1x128x128xbf16>, vector<1x128x128xbf16> -> vector<2x128x128xbf16>
    %5 = tpu.bitcast %4 : vector<2x128x128xbf16> -> vector<2x128x128xi16>
    %6 = arith.extui %5 : vector<2x128x128xi16> to vector<2x128x128xi32>
    %7 = vector.extract_strided_slice %6 offsets = [0, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %8 = vector.extract_strided_slice %6 offsets = [1, 0, 0], sizes = [1, 128, 128], strides = [1, 1, 1] : vector<2x128x128xi32> to vector<1x128x128xi32>
    %cst = arith.constant dense<16> : vector<1x128x128xi32>
    %9 = arith.shli %8, %cst : vector<1x128x128xi32>
    %10 = arith.ori %7, %9 : vector<1x128x128xi32>
    %11 = vector.shape_cast %10 : vector<1x128x128xi32> to vector<128x128xi32>
    %12 = tpu.memref_bitcast %arg2 : memref<128x2x128xbf16, #vmem> -> memref<128x1x128xi32, #vmem>
    %13 = tpu.memref_reshape %12 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0_3 = arith.constant 0 : index
    tpu.vector_store %13[%c0_3, %c0_3], %11 <strides = []> : memref<128x128xi32, #vmem>, vector<128x128xi32>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x128xbf16, #vmem>, %arg1: memref<128x128xbf16, #vmem>, %arg2: memref<128x2x128xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<128x128xbf16, #vmem>, vector<128x128xbf16>
    %2 = tpu.concatenate %0, %1 in 1 : vector<128x128xbf16>, vector<128x128xbf16> -> vector<128x256xbf16>
    %c0_3 = arith.constant 0 : index
    %3 = vector.shape_cast %2 : vector<128x256xbf16> to vector<128x2x128xbf16>
    tpu.vector_store %arg2[%c0_3, %c0_3, %c0_3], %3 <strides = []> : memref<128x2x128xbf16, #vmem>, vector<128x2x128xbf16>, 
    return
  }
}
