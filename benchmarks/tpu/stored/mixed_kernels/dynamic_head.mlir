// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf32, #vmem>, %arg1: memref<4x128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0_i32 = arith.constant 0 : i32
    %c4_i32 = arith.constant 4 : i32
    %0 = arith.addi %c0_i32, %c4_i32 : i32
    %c1_i32 = arith.constant 1 : i32
    scf.for %arg2 = %c0_i32 to %0 step %c1_i32  : i32 {
      %c1_i32_2 = arith.constant 1 : i32
      %2 = arith.muli %arg2, %c1_i32_2 : i32
      %c0_i32_3 = arith.constant 0 : i32
      %3 = arith.addi %c0_i32_3, %2 : i32
      %c0 = arith.constant 0 : index
      %4 = arith.index_cast %3 : i32 to index
      %c0_4 = arith.constant 0 : index
      %5 = vector.load %arg0[%c0, %4, %c0_4] : memref<128x4x128xf32, #vmem>, vector<128x1x128xf32>
      %6 = vector.shape_cast %5 : vector<128x1x128xf32> to vector<128x128xf32>
      %cst = arith.constant 2.000000e+00 : f32
      %7 = vector.broadcast %cst : f32 to vector<128x128xf32>
      %8 = arith.mulf %6, %7 : vector<128x128xf32>
      %9 = arith.index_cast %3 : i32 to index
      %c0_5 = arith.constant 0 : index
      %c0_6 = arith.constant 0 : index
      %10 = vector.load %arg1[%9, %c0_5, %c0_6] : memref<4x128x128xf32, #vmem>, vector<1x128x128xf32>
      %11 = vector.shape_cast %10 : vector<1x128x128xf32> to vector<128x128xf32>
      %12 = vector.shape_cast %8 : vector<128x128xf32> to vector<1x128x128xf32>
      tpu.vector_store %arg1[%9, %c0_5, %c0_6], %12 <strides = []> : memref<4x128x128xf32, #vmem>, vector<1x128x128xf32>, 
    }
    %c0_i32_0 = arith.constant 0 : i32
    %c4_i32_1 = arith.constant 4 : i32
    %1 = arith.addi %c0_i32_0, %c4_i32_1 : i32
    return
  }
}
// -----
// output:v4 output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf32, #vmem>, %arg1: memref<4x128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0_i32 = arith.constant 0 : i32
    %c4_i32 = arith.constant 4 : i32
    %c1_i32 = arith.constant 1 : i32
    scf.for %arg2 = %c0_i32 to %c4_i32 step %c1_i32  : i32 {
      %0 = arith.index_cast %arg2 : i32 to index
      %1 = tpu.memref_reshape %arg0 : memref<128x4x128xf32, #vmem> -> memref<512x128xf32, #vmem>
      %c0 = arith.constant 0 : index
      %2 = tpu.strided_load %1[%0, %c0] <strides = [4, 1]> : memref<512x128xf32, #vmem>, vector<128x128xf32>
      %cst = arith.constant 2.000000e+00 : f32
      %3 = vector.broadcast %cst : f32 to vector<128x128xf32>
      %4 = arith.mulf %2, %3 : vector<128x128xf32>
      %c0_0 = arith.constant 0 : index
      %c0_1 = arith.constant 0 : index
      %5 = vector.shape_cast %4 : vector<128x128xf32> to vector<1x128x128xf32>
      tpu.vector_store %arg1[%0, %c0_0, %c0_1], %5 <strides = []> : memref<4x128x128xf32, #vmem>, vector<1x128x128xf32>, 
    }
    return
  }
}
// -----
// output:v5e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<128x4x128xf32, #vmem>, %arg1: memref<4x128x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0_i32 = arith.constant 0 : i32
    %c4_i32 = arith.constant 4 : i32
    %c1_i32 = arith.constant 1 : i32
    scf.for %arg2 = %c0_i32 to %c4_i32 step %c1_i32  : i32 {
      %0 = arith.index_cast %arg2 : i32 to index
      %1 = tpu.memref_reshape %arg0 : memref<128x4x128xf32, #vmem> -> memref<512x128xf32, #vmem>
      %c0 = arith.constant 0 : index
      %2 = tpu.strided_load %1[%0, %c0] <strides = [4, 1]> : memref<512x128xf32, #vmem>, vector<128x128xf32>
      %cst = arith.constant 2.000000e+00 : f32
      %3 = vector.broadcast %cst : f32 to vector<128x128xf32>
      %4 = arith.mulf %2, %3 : vector<128x128xf32>
      %5 = vector.shape_cast %4 : vector<128x128xf32> to vector<1x128x128xf32>
      tpu.vector_store %arg1[%0, %c0, %c0], %5 <strides = []> : memref<4x128x128xf32, #vmem>, vector<1x128x128xf32>, 
    }
    return
  }
}
