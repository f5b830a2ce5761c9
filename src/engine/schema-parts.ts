import { type TLiteral, type TUnion, Type } from '@sinclair/typebox';

export const Texts = Type.Array(Type.String());
export const Time = Type.String({ pattern: String.raw`^\d{4}-(0\d|1[012])-[0-3]\dT[0-2]\d(:[0-5]\d){2}\.\d{3}Z$` });
export const oneOf = <const Word extends string>(words: readonly Word[]): TUnion<TLiteral<Word>[]> =>
  Type.Union(words.map((word) => Type.Literal(word))) as TUnion<TLiteral<Word>[]>;

export const OptionalNumber = Type.Optional(Type.Number());
