export function explainListenError(error: unknown, bind: string, port: number, variable: string): Error {
  const { code, message } = error as NodeJS.ErrnoException;
  return new Error(
    code === 'EADDRINUSE'
      ? `Port ${port} on ${bind} is taken. Stop what uses it, or set ${variable} to another port.`
      : `Cannot listen on ${bind}:${port} (${message}). Check PERDURE_BIND and ${variable}.`,
  );
}
