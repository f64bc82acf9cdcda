// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<2x128x128xbf16, #vmem>, %arg2: memref<2x128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<128x4x128xbf16, #vmem>, vector<128x4x128xbf16>
    %c0_i32 = arith.constant 0 : i32
    %c2_i32 = arith.constant 2 : i32
    %1 = arith.addi %c0_i32, %c2_i32 : i32
    %c1_i32 = arith.constant 1 : i32
    scf.for %arg3 = %c0_i32 to %1 step %c1_i32  : i32 {
      %c1_i32_4 = arith.constant 1 : i32
      %3 = arith.muli %arg3, %c1_i32_4 : i32
      %c0_i32_5 = arith.constant 0 : i32
      %4 = arith.addi %c0_i32_5, %3 : i32
      %5 = vector.extract_strided_slice %0 offsets = [0, 2, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x4x128xbf16> to vector<128x1x128xbf16>
      %6 = vector.shape_cast %5 : vector<128x1x128xbf16> to vector<128x128xbf16>
      %7 = arith.index_cast %4 : i32 to index
      %c0_6 = arith.constant 0 : index
      %c0_7 = arith.constant 0 : index
      %8 = vector.load %arg1[%7, %c0_6, %c0_7] : memref<2x128x128xbf16, #vmem>, vector<1x128x128xbf16>
      %9 = vector.shape_cast %8 : vector<1x128x128xbf16> to vector<128x128xbf16>
      %cst = arith.constant dense<0.000000e+00> : vector<128x128xf32>
      %10 = tpu.matmul %6, %9, %cst <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xf32> -> vector<128x128xf32>
      %11 = arith.index_cast %4 : i32 to index
      %c0_8 = arith.constant 0 : index
      %c0_9 = arith.constant 0 : index
      %12 = vector.load %arg2[%11, %c0_8, %c0_9] : memref<2x128x128xf32, #vmem>, vector<1x128x128xf32>
      %13 = vector.shape_cast %12 : vector<1x128x128xf32> to vector<128x128xf32>
      %14 = vector.shape_cast %10 : vector<128x128xf32> to vector<1x128x128xf32>
      tpu.vector_store %arg2[%11, %c0_8, %c0_9], %14 <strides = []> : memref<2x128x128xf32, #vmem>, vector<1x128x128xf32>, 
    }
    %c0_i32_2 = arith.constant 0 : i32
    %c2_i32_3 = arith.constant 2 : i32
    %2 = arith.addi %c0_i32_2, %c2_i32_3 : i32
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xbf16, #vmem>, %arg1: memref<2x128x128xbf16, #vmem>, %arg2: memref<2x128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0_i32 = arith.constant 0 : i32
    %c2_i32 = arith.constant 2 : i32
    %c1_i32 = arith.constant 1 : i32
    %0 = tpu.memref_bitcast %arg0 : memref<128x4x128xbf16, #vmem> -> memref<128x2x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x2x128xi32, #vmem> -> memref<256x128xi32, #vmem>
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c1, %c0] <strides = [2, 1]> : memref<256x128xi32, #vmem>, vector<128x128xi32>
    %cst = arith.constant dense<16> : vector<128x128xi32>
    %3 = arith.shli %2, %cst : vector<128x128xi32>
    %4 = tpu.bitcast %3 : vector<128x128xi32> -> vector<128x128xf32>
    %5 = arith.truncf %4 : vector<128x128xf32> to vector<128x128xbf16>
    scf.for %arg3 = %c0_i32 to %c2_i32 step %c1_i32  : i32 {
      %6 = arith.index_cast %arg3 : i32 to index
      %c0_0 = arith.constant 0 : index
      %c0_1 = arith.constant 0 : index
      %7 = vector.load %arg1[%6, %c0_0, %c0_1] : memref<2x128x128xbf16, #vmem>, vector<1x128x128xbf16>
      %8 = vector.shape_cast %7 : vector<1x128x128xbf16> to vector<128x128xbf16>
      %cst_2 = arith.constant dense<0.000000e+00> : vector<128x128xf32>
      %9 = tpu.matmul %5, %8, %cst_2 <dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false> : vector<128x128xbf16>, vector<128x128xbf16>, vector<128x128xf32> -> vector<128x128xf32>
      %c0_3 = arith.constant 0 : index
      %c0_4 = arith.constant 0 : index
      %10 = vector.shape_cast %9 : vector<128x128xf32> to vector<1x128x128xf32>
      tpu.vector_store %arg2[%6, %c0_3, %c0_4], %10 <strides = []> : memref<2x128x128xf32, #vmem>, vector<1x128x128xf32>, 
    }
    return
  }
}
