// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x8x128xbf16, #vmem>, %arg1: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0_i32 = arith.constant 0 : i32
    %c4_i32 = arith.constant 4 : i32
    %0 = arith.addi %c0_i32, %c4_i32 : i32
    %c1_i32 = arith.constant 1 : i32
    scf.for %arg2 = %c0_i32 to %0 step %c1_i32  : i32 {
      %c1_i32_2 = arith.constant 1 : i32
      %2 = arith.muli %arg2, %c1_i32_2 : i32
      %c0_i32_3 = arith.constant 0 : i32
      %3 = arith.addi %c0_i32_3, %2 : i32
      %c64_i32 = arith.constant 64 : i32
      %4 = arith.muli %3, %c64_i32 : i32
      %5 = tpu.assume_multiple %4, 64 : i32
      %6 = arith.index_cast %5 : i32 to index
      %c0 = arith.constant 0 : index
      %c0_4 = arith.constant 0 : index
      %7 = vector.load %arg0[%6, %c0, %c0_4] : memref<256x8x128xbf16, #vmem>, vector<64x8x128xbf16>
      %8 = vector.extract_strided_slice %7 offsets = [0, 5, 0], sizes = [64, 1, 128], strides = [1, 1, 1] : vector<64x8x128xbf16> to vector<64x1x128xbf16>
      %9 = vector.shape_cast %8 : vector<64x1x128xbf16> to vector<64x128xbf16>
      %10 = arith.extf %9 : vector<64x128xbf16> to vector<64x128xf32>
      %cst = arith.constant 3.000000e+00 : f32
      %11 = vector.broadcast %cst : f32 to vector<64x128xf32>
      %12 = arith.mulf %10, %11 : vector<64x128xf32>
      %13 = arith.index_cast %5 : i32 to index
      %c0_5 = arith.constant 0 : index
      %14 = vector.load %arg1[%13, %c0_5] : memref<256x128xf32, #vmem>, vector<64x128xf32>
      tpu.vector_store %arg1[%13, %c0_5], %12 <strides = []> : memref<256x128xf32, #vmem>, vector<64x128xf32>, 
    }
    %c0_i32_0 = arith.constant 0 : i32
    %c4_i32_1 = arith.constant 4 : i32
    %1 = arith.addi %c0_i32_0, %c4_i32_1 : i32
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x8x128xbf16, #vmem>, %arg1: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0_i32 = arith.constant 0 : i32
    %c4_i32 = arith.constant 4 : i32
    %c1_i32 = arith.constant 1 : i32
    scf.for %arg2 = %c0_i32 to %c4_i32 step %c1_i32  : i32 {
      %c64_i32 = arith.constant 64 : i32
      %0 = arith.muli %arg2, %c64_i32 : i32
      %1 = tpu.assume_multiple %0, 64 : i32
      %2 = arith.index_cast %1 : i32 to index
      %3 = tpu.memref_bitcast %arg0 : memref<256x8x128xbf16, #vmem> -> memref<256x4x128xi32, #vmem>
      %4 = tpu.memref_reshape %3 : memref<256x4x128xi32, #vmem> -> memref<1024x128xi32, #vmem>
      %c4 = arith.constant 4 : index
      %5 = arith.muli %2, %c4 : index
      %c0 = arith.constant 0 : index
      %c0_i32_0 = arith.constant 0 : i32
      %6 = arith.index_cast %5 : index to i32
      %7 = tpu.memref_slice %4[%6, %c0_i32_0] : memref<1024x128xi32, #vmem> -> memref<256x128xi32, #vmem>
      %c2 = arith.constant 2 : index
      %8 = tpu.strided_load %7[%c2, %c0] <strides = [4, 1]> : memref<256x128xi32, #vmem>, vector<64x128xi32>
      %cst = arith.constant dense<-65536> : vector<64x128xi32>
      %9 = arith.andi %8, %cst : vector<64x128xi32>
      %10 = tpu.bitcast %9 : vector<64x128xi32> -> vector<64x128xf32>
      %cst_1 = arith.constant 3.000000e+00 : f32
      %11 = vector.broadcast %cst_1 : f32 to vector<64x128xf32>
      %12 = arith.mulf %10, %11 : vector<64x128xf32>
      %c0_2 = arith.constant 0 : index
      tpu.vector_store %arg1[%2, %c0_2], %12 <strides = []> : memref<256x128xf32, #vmem>, vector<64x128xf32>, 
    }
    return
  }
}
