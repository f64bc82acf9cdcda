// input:v4 input:v5e input:v5p input:v6e input:v7x output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<64x512xf32, #vmem>, %arg2: memref<4x64x128xbf16, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 2>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 64, 512>}, {transform_indices = @transform_1, window_bounds = array<i64: 4, 64, 128>}]} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0] : memref<64x512xf32, #vmem>, vector<64x512xf32>
    %1 = vector.shape_cast %0 : vector<64x512xf32> to vector<64x4x128xf32>
    %2 = tpu.transpose %1, [1, 0, 2] : vector<64x4x128xf32> -> vector<4x64x128xf32>
    %cst = arith.constant 5.000000e-01 : f32
    %3 = vector.broadcast %cst : f32 to vector<4x64x128xf32>
    %4 = arith.mulf %2, %3 : vector<4x64x128xf32>
    %5 = arith.truncf %4 : vector<4x64x128xf32> to vector<4x64x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %6 = vector.load %arg2[%c0_1, %c0_2, %c0_3] : memref<4x64x128xbf16, #vmem>, vector<4x64x128xbf16>
    tpu.vector_store %arg2[%c0_1, %c0_2, %c0_3], %5 <strides = []> : memref<4x64x128xbf16, #vmem>, vector<4x64x128xbf16>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    return %arg0, %c0_i32 : i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
}
// -----
// output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: i32, %arg1: memref<64x512xf32, #vmem>, %arg2: memref<4x64x128xbf16, #vmem>) attributes {dimension_semantics = [#tpu.dimension_semantics<arbitrary>], iteration_bounds = array<i64: 2>, scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>, window_params = [{transform_indices = @transform_0, window_bounds = array<i64: 64, 512>}, {transform_indices = @transform_1, window_bounds = array<i64: 4, 64, 128>}]} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg1[%c0, %c0_0] : memref<64x512xf32, #vmem>, vector<64x512xf32>
    %1 = vector.extract_strided_slice %0 offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %2 = vector.extract_strided_slice %0 offsets = [0, 128], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %3 = vector.extract_strided_slice %0 offsets = [0, 256], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %4 = vector.extract_strided_slice %0 offsets = [0, 384], sizes = [64, 128], strides = [1, 1] : vector<64x512xf32> to vector<64x128xf32>
    %5 = vector.shape_cast %1 : vector<64x128xf32> to vector<1x64x128xf32>
    %6 = vector.shape_cast %2 : vector<64x128xf32> to vector<1x64x128xf32>
    %7 = vector.shape_cast %3 : vector<64x128xf32> to vector<1x64x128xf32>
    %8 = vector.shape_cast %4 : vector<64x128xf32> to vector<1x64x128xf32>
    %9 = tpu.concatenate %5, %6, %7, %8 in 0 : vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32>, vector<1x64x128xf32> -> vector<4x64x128xf32>
    %cst = arith.constant 5.000000e-01 : f32
    %10 = vector.broadcast %cst : f32 to vector<4x64x128xf32>
    %11 = arith.mulf %9, %10 : vector<4x64x128xf32>
    %12 = arith.truncf %11 : vector<4x64x128xf32> to vector<4x64x128xbf16>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    tpu.vector_store %arg2[%c0_1, %c0_2, %c0_3], %12 <strides = []> : memref<4x64x128xbf16, #vmem>, vector<4x64x128xbf16>, 
    return
  }
  func.func @transform_0(%arg0: i32) -> (i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    return %arg0, %c0_i32 : i32, i32
  }
  func.func @transform_1(%arg0: i32) -> (i32, i32, i32) {
    %c0_i32 = arith.constant 0 : i32
    %c0_i32_0 = arith.constant 0 : i32
    %c0_i32_1 = arith.constant 0 : i32
    return %arg0, %c0_i32, %c0_i32_0 : i32, i32, i32
  }
}
