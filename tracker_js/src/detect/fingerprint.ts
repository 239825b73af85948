export const hasLetters = (text: string): boolean => /[\p{L}\p{N}]/u.test(text.normalize("NFKC"));

/** A text block's length in letters, and the CRC-32 of those letters as 8 hex digits. */
export const fingerprint = (text: string): [letters: number, hash: string] => {
  const letters = text.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");
  let crc = -1;
  for (const byte of new TextEncoder().encode(letters)) {
    crc ^= byte;
    for (let bit = 8; bit--; ) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return [[...letters].length, (~crc >>> 0).toString(16).padStart(8, "0")];
};
