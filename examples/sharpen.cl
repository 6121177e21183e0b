// An unsharp mask. A linear filter at the four corners of a pixel blurs over its nine neighbours.
kernel void sharpen(read_only image2d_t photo, write_only image2d_t result, sampler_t smooth, float amount) {
  const int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  const float2 corner = convert_float2(pixel);
  float4 blurred = 0;
  for (int k = 0; k < 4; ++k) blurred += read_imagef(photo, smooth, corner + (float2)(k % 2, k / 2)) / 4;
  const float4 own = read_imagef(photo, smooth, corner + 0.5f);
  write_imagef(result, pixel, own + amount * (own - blurred));
}
