// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<128x4x128xi8, #vmem>, %arg2: memref<128x128xi8, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 4>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 128, 4, 128>}, {transform_indices = @transform_1, window_bounds = array<i64: 128, 128>}]} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0, %c0_1] : memref<128x4x128xi8, #vmem>, vector<128x4x128xi8>
    %1 = vector.extract_strided_slice %0 offsets = [0, 1, 0], sizes = [128, 1, 128], strides = [1, 1, 1] : vector<128x4x128xi8> to vector<128x1x128xi8>
    %2 = vector.shape_cast %1 : vector<128x1x128xi8> to vector<128x128xi8>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %3 = vector.load %arg2[%c0_2, %c0_3] : memref<128x128xi8, #vmem>, vector<128x128xi8>
    tpu.vector_store %arg2[%c0_2, %c0_3], %2 <strides = []> : memref<128x128xi8, #vmem>, vector<128x128xi8>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    return %arg0, %c0_i32 : i32, i32
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<128x4x128xi8, #vmem>, %arg2: memref<128x128xi8, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 4>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 128, 4, 128>}, {transform_indices = @transform_1, window_bounds = array<i64: 128, 128>}]} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg1 : memref<128x4x128xi8, #vmem> -> memref<128x1x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<128x1x128xi32, #vmem> -> memref<128x128xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %2 = vector.load %1[%c0_1, %c0_1] : memref<128x128xi32, #vmem>, vector<128x128xi32>
    %cst = arith.constant dense<8> : vector<128x128xi32>
    %3 = arith.shrui %2, %cst : vector<128x128xi32>
    %4 = arith.trunci %3 : vector<128x128xi32> to vector<128x128xi8>
    tpu.vector_store %arg2[%c0, %c0_0], %4 <strides = []> : memref<128x128xi8, #vmem>, vector<128x128xi8>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    return %arg0, %c0_i32 : i32, i32
  }
}
