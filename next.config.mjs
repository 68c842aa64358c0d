/** @type {import('next').NextConfig} */
export default {
  agentRules: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  // The package carries the files of Next.js that serving needs, and their licences, in place of the whole.
  output: 'standalone',
  outputFileTracingExcludes: { '*': ['node_modules/{sharp,@img}/**'] },
  outputFileTracingIncludes: {
    '/healthz': ['node_modules/{next,react,react-dom,styled-jsx,@swc/helpers}/{license.md,LICENSE}'],
  },
  // `npm run typecheck` does it, once for the whole project.
  typescript: { ignoreBuildErrors: true },
  // Bundled, because npm leaves out of a package the links through which the build would reach them.
  transpilePackages: ['pg', '@prisma/client'],
};
