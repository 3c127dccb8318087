target_sources(backstop-rt-objects PRIVATE Switch.S)
